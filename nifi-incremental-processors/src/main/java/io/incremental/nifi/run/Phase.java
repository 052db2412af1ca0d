package io.incremental.nifi.run;

import io.incremental.nifi.error.Failure;
import java.util.Arrays;

public enum Phase {
    RUN("Run"),
    DEPLOY("Deploy"),
    UNDEPLOY("Undeploy");

    private final String label;

    Phase(final String label) {
        this.label = label;
    }

    public static Phase parse(final String typed) {
        return Arrays.stream(values())
                .filter(phase -> phase.label.equalsIgnoreCase(typed.strip()))
                .findFirst()
                .orElseThrow(() -> Failure.invalidParameter(
                        Failure.excerpt(typed) + " is not a phase.", "Use Run, Deploy or Undeploy."));
    }

    public String label() {
        return label;
    }
}

package io.incremental.nifi.sandbox.browser;

import io.incremental.nifi.sandbox.Project;
import io.incremental.nifi.sandbox.canvas.ProcessGroup;
import io.incremental.nifi.sandbox.rest.Resource;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import java.util.regex.Pattern;

/** The flow of docs/tutorial.md, with the input and the rows that the page prints. */
final class Tutorial {
    private Tutorial() {}

    static String changeLog() throws IOException {
        return block("sql");
    }

    static List<String> history() throws IOException {
        return block("text").lines().toList();
    }

    static ProcessGroup uploadedInto(final ProcessGroup parent) {
        final Resource resource = parent.resource();
        final String id = resource.rest()
                .get(resource.path() + "/process-groups")
                .at("/processGroups/0/id")
                .asText();
        return new ProcessGroup(new Resource(resource.rest(), "process-groups", id));
    }

    private static String block(final String language) throws IOException {
        return Pattern.compile("```" + language + "\n(.*?)\n```", Pattern.DOTALL)
                .matcher(Files.readString(Project.root().resolve("docs/tutorial.md")))
                .results()
                .findFirst()
                .orElseThrow()
                .group(1);
    }
}

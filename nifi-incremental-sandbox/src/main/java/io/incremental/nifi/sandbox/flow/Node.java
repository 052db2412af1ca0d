package io.incremental.nifi.sandbox.flow;

import io.incremental.nifi.sandbox.canvas.Point;
import io.incremental.nifi.sandbox.rest.Resource;
import java.util.List;
import java.util.Map;

/** A processor or funnel in a drawing. The settings apply to processors. */
public record Node(Resource resource, String kind, String name, Point topLeft) {
    public static final int WIDTH = 350;
    public static final int HEIGHT = 130;
    private static final int RETRIES = 5;

    public Point centre() {
        return topLeft.plus(WIDTH / 2, HEIGHT / 2);
    }

    public Node set(final String property, final String value) {
        return configure(Map.of("properties", Map.of(property, value)));
    }

    public Node every(final String period) {
        return configure(Map.of("schedulingStrategy", "TIMER_DRIVEN", "schedulingPeriod", period));
    }

    public Node cron(final String expression) {
        return configure(Map.of("schedulingStrategy", "CRON_DRIVEN", "schedulingPeriod", expression));
    }

    public Node onPrimaryNode() {
        return configure(Map.of("executionNode", "PRIMARY"));
    }

    /** NiFi tries again after 5, 10, 20, 40 and 80 seconds, and only then follows the {@code retry} connection. */
    public Node retrying() {
        return retrying("retry");
    }

    public Node retrying(final String... relationships) {
        return configure(Map.of(
                "retriedRelationships", List.of(relationships),
                "retryCount", RETRIES,
                "backoffMechanism", "PENALIZE_FLOWFILE",
                "penaltyDuration", "5 sec",
                "maxBackoffPeriod", "2 mins"));
    }

    public Node terminate(final String... relationships) {
        return configure(Map.of("autoTerminatedRelationships", List.of(relationships)));
    }

    private Node configure(final Map<String, ?> configuration) {
        resource.update(Map.of("config", configuration));
        return this;
    }
}

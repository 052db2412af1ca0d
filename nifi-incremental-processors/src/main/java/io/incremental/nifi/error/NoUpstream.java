package io.incremental.nifi.error;

/** A source was left to the upstream processor, and there was none. Under Verify, that is no fault. */
public final class NoUpstream extends RuntimeException {
    private static final long serialVersionUID = 1L;

    public NoUpstream(final String property) {
        super("%s is not set, and no upstream processor has made a table or view in this run.".formatted(property));
    }

    public Failure explain() {
        return Failure.invalidSetting(
                String.valueOf(getMessage()), "Set it, or connect the processor that makes the source.");
    }
}

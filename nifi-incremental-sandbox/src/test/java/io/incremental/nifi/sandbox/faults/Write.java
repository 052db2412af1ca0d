package io.incremental.nifi.sandbox.faults;

import java.util.Random;

/**
 * One change to a source. Time is counted in ticks.
 *
 * @param number unique and rising
 * @param key often one that was written before
 * @param tick shared by consecutive writes, which tie at the mark; some lie a little back, and a few anywhere in the past
 */
record Write(long number, int key, long tick, boolean deletes) {
    private static final int USUAL_DELAY = 20;

    private static final int WRITES_PER_TICK = 4;

    static Write next(long number, Random random) {
        int longest = USUAL_DELAY + (random.nextInt(5) == 0 ? (int) number : 0);
        int delay = random.nextInt(4) == 0 ? random.nextInt(longest + 1) : 0;
        return new Write(
                number,
                random.nextInt(10 + (int) number / 4),
                number / WRITES_PER_TICK - delay,
                random.nextInt(5) == 0);
    }

    /** A tick as a second. */
    String time() {
        return "(TIMESTAMP '2024-01-01' + %d * INTERVAL '1 second')".formatted(tick);
    }

    /** A tick as a day. */
    String date() {
        return "(DATE '1992-01-01' + %d)".formatted(tick);
    }
}

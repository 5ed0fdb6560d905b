package dev.freshet.monitor;

import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.stream.IntStream;

/** One view's lag over the last ten minutes. Each sample is the greatest in its step, so that no peak is missed. */
public final class LagHistory {
    public static final Duration STEP = Duration.ofSeconds(5);

    private static final int STEPS = 120;

    private final float[] seconds = new float[STEPS];
    private int size;
    private long lastStep;

    synchronized void add(Instant now, long lagMillis) {
        long step = Math.floorDiv(now.toEpochMilli(), STEP.toMillis());
        // After a gap or a clock that jumped, the old samples have no place on the grid.
        if (step != lastStep && step != lastStep + 1) {
            size = 0;
        }
        if (size == 0 || step != lastStep) {
            System.arraycopy(seconds, 1, seconds, 0, STEPS - 1);
            seconds[STEPS - 1] = 0;
            size = Math.min(size + 1, STEPS);
            lastStep = step;
        }
        seconds[STEPS - 1] = Math.max(seconds[STEPS - 1], (float) lagMillis / 1000);
    }

    /** The start of the newest sample's step. */
    public synchronized Instant lastTime() {
        return Instant.ofEpochMilli(lastStep * STEP.toMillis());
    }

    /** The newest comes last. */
    public synchronized List<Float> samples() {
        return IntStream.range(STEPS - size, STEPS).mapToObj(i -> seconds[i]).toList();
    }
}

package dev.freshet.engine.memory.operator;

import dev.freshet.engine.memory.vector.Batch;
import dev.freshet.plan.Plan;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Counts the rows that each node of a plan gives, and the time that it takes without its inputs. It is for one thread. */
public final class Meter {
    /** What one node has done so far. */
    public static final class Reading {
        private long rows;
        private long nanos;

        public long rows() {
            return rows;
        }

        public long nanos() {
            return nanos;
        }
    }

    private final IdentityHashMap<Plan, Reading> readings = new IdentityHashMap<>();
    private Reading working = new Reading();
    private long since = System.nanoTime();

    public Reading of(Plan node) {
        return readings.computeIfAbsent(node, key -> new Reading());
    }

    /** Charges the time since the last switch to whoever was working, and returns that one. */
    private Reading switchTo(Reading next) {
        long now = System.nanoTime();
        Reading before = working;
        before.nanos += now - since;
        since = now;
        working = next;
        return before;
    }

    Producer around(Plan node, Producer inner) {
        Reading own = of(node);
        return new Producer() {
            @Override
            public int width() {
                return inner.width();
            }

            /** Rows are pushed, so what the sink does with them is the caller's time. */
            @Override
            public void produce(Run run, @Nullable Keys keys, Consumer<Batch> sink) {
                Reading caller = switchTo(own);
                inner.produce(run, keys, rows -> {
                    own.rows += rows.size();
                    switchTo(caller);
                    sink.accept(rows);
                    switchTo(own);
                });
                switchTo(caller);
            }

            @Override
            public double cost(Run run) {
                return inner.cost(run);
            }

            @Override
            public double costOfKey(Run run, List<Integer> columns) {
                return inner.costOfKey(run, columns);
            }
        };
    }
}

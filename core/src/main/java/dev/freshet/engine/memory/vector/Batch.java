package dev.freshet.engine.memory.vector;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/**
 * Some rows on their way through the memory engine. Unlike in a {@link Block}, a column is computed only when it is first used, and then
 * only for the rows that are left. So filters move below projections, and unused columns cost nothing, with no planning.
 */
public final class Batch {
    /** Computes one column of a batch from the rows of another. */
    public interface Rule {
        LongVector column(Batch input, int index);
    }

    private final int size;
    private final @Nullable LongVector[] known;
    private final IntFunction<LongVector> columns;
    private final @Nullable Function<int[], Batch> subsets;

    /** @param subsets makes a batch of some of these rows, if that is cheaper than computing a column for all of them */
    public Batch(int size, int width, IntFunction<LongVector> columns, @Nullable Function<int[], Batch> subsets) {
        this.size = size;
        this.known = new LongVector[width];
        this.columns = columns;
        this.subsets = subsets;
    }

    public static Batch of(int size, List<LongVector> columns) {
        return new Batch(size, columns.size(), columns::get, null);
    }

    public static Batch nulls(int size, int width) {
        return new Batch(size, width, column -> LongVector.nulls(size), null);
    }

    public static Batch concat(List<Batch> parts, int width) {
        if (parts.size() == 1) {
            return parts.get(0);
        }
        int size = 0;
        for (Batch part : parts) {
            size += part.size;
        }
        return new Batch(
                size,
                width,
                column -> {
                    List<LongVector> vectors = new ArrayList<>(parts.size());
                    for (Batch part : parts) {
                        vectors.add(part.column(column));
                    }
                    return LongVector.concat(vectors);
                },
                null);
    }

    public int size() {
        return size;
    }

    public int width() {
        return known.length;
    }

    public LongVector column(int index) {
        LongVector vector = known[index];
        if (vector == null) {
            vector = columns.apply(index);
            known[index] = vector;
        }
        return vector;
    }

    public List<LongVector> columns() {
        List<LongVector> all = new ArrayList<>(known.length);
        for (int index = 0; index < known.length; index++) {
            all.add(column(index));
        }
        return all;
    }

    /** The same rows with every value computed. They keep nothing else alive, cannot be declined any more, and may be shared among threads. */
    public Batch computed() {
        List<LongVector> all = columns();
        for (LongVector vector : all) {
            vector.values();
            vector.measured();
        }
        Batch whole = of(size, all);
        all.toArray(whole.known);
        return whole;
    }

    /** The memory that the strings of all the columns take. */
    public long stringBytes() {
        return columns().stream()
                .mapToLong(column -> column.codes() == null ? 0 : column.codes().bytes())
                .sum();
    }

    /** The given rows, in the order given. */
    public Batch take(int[] rows) {
        if (rows.length == size && isEveryRow(rows)) {
            return this;
        }
        if (subsets == null || rows.length >= size) {
            return new Batch(rows.length, known.length, column -> column(column).take(rows), null);
        }
        Batch subset = subsets.apply(rows);
        for (int index = 0; index < known.length; index++) {
            LongVector vector = known[index];
            if (vector != null && vector.isComputed()) {
                subset.known[index] = vector.take(rows);
            }
        }
        return subset;
    }

    private static boolean isEveryRow(int[] rows) {
        for (int i = 0; i < rows.length; i++) {
            if (rows[i] != i) {
                return false;
            }
        }
        return true;
    }

    /** The rows for which a vector of truth values is true. */
    public Batch where(LongVector truths) {
        return truths.isAllTrue() ? this : take(truths.rowsWhere(true));
    }

    /** A batch with a row for each of these, whose columns the rule computes. */
    public Batch derive(int width, Rule rule) {
        return new Batch(
                size,
                width,
                column -> rule.column(this, column),
                rows -> take(rows).derive(width, rule));
    }

    /** Just these columns, in this order. */
    public Batch select(List<Integer> places) {
        return derive(places.size(), (input, column) -> input.column(places.get(column)));
    }

    /** These columns, and then those of another batch of the same size. */
    public Batch beside(Batch right) {
        int own = known.length;
        return new Batch(
                size,
                own + right.width(),
                column -> column < own ? column(column) : right.column(column - own),
                rows -> take(rows).beside(right.take(rows)));
    }

    /** The numbers from the first up to, and without, the end. */
    public static int[] range(int first, int end) {
        int[] rows = new int[end - first];
        for (int i = 0; i < rows.length; i++) {
            rows[i] = first + i;
        }
        return rows;
    }

    /** The numbers at the given places. */
    public static int[] take(int[] values, int[] places) {
        int[] taken = new int[places.length];
        for (int i = 0; i < places.length; i++) {
            taken[i] = values[places[i]];
        }
        return taken;
    }
}

package dev.freshet.random;

import java.util.List;
import java.util.stream.Stream;

/** Rows with typed columns, of which at least one is a number. Its {@link #sql} is what stands for it after FROM. */
interface Relation extends Syntax {
    List<Value> columns();

    /** A rough guess, which keeps the generator from multiplying large inputs. */
    int rows();

    default String query() {
        return "SELECT * FROM " + new Source(this, "q").sql();
    }

    /** The nearest relations below. */
    default List<Relation> inputs() {
        return children().stream().flatMap(Relation::nearest).distinct().toList();
    }

    default int depth() {
        return 1 + inputs().stream().mapToInt(Relation::depth).max().orElse(0);
    }

    private static Stream<Relation> nearest(Syntax syntax) {
        return syntax instanceof Relation relation
                ? Stream.of(relation)
                : syntax.children().stream().flatMap(Relation::nearest);
    }
}

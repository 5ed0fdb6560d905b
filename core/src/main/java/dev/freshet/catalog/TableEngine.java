package dev.freshet.catalog;

import static dev.freshet.error.ErrorCode.BAD_ARGUMENTS;
import static dev.freshet.error.ErrorCode.NUMBER_OF_ARGUMENTS_DOESNT_MATCH;
import static dev.freshet.error.ErrorCode.UNKNOWN_STORAGE;
import static java.util.stream.Collectors.joining;

import dev.freshet.error.QueryException;
import dev.freshet.sql.Expr;
import java.util.Arrays;
import java.util.List;

/**
 * What a table does with its rows.
 *
 * @param arguments are the columns that the ENGINE clause names
 */
public record TableEngine(Kind kind, List<String> arguments) {
    public enum Kind {
        MERGE_TREE("MergeTree", 0, 0),
        SUMMING("SummingMergeTree", 0, Integer.MAX_VALUE),
        AGGREGATING("AggregatingMergeTree", 0, 0),
        REPLACING("ReplacingMergeTree", 0, 2),
        COLLAPSING("CollapsingMergeTree", 1, 1),
        VERSIONED_COLLAPSING("VersionedCollapsingMergeTree", 2, 2),
        MEMORY("Memory", 0, 0),
        NULL("Null", 0, 0);

        private final String spelling;
        private final int least;
        private final int most;

        Kind(String spelling, int least, int most) {
            this.spelling = spelling;
            this.least = least;
            this.most = most;
        }
    }

    static TableEngine of(Expr.Call clause) {
        Kind kind = Arrays.stream(Kind.values())
                .filter(each -> each.spelling.equals(clause.name()))
                .findFirst()
                .orElseThrow(() -> new QueryException(
                        UNKNOWN_STORAGE,
                        clause.position(),
                        "Unknown table engine %s. There are %s"
                                .formatted(
                                        clause.name(),
                                        Arrays.stream(Kind.values())
                                                .map(each -> each.spelling)
                                                .collect(joining(", ")))));
        List<Expr> given = kind == Kind.SUMMING
                        && clause.arguments().size() == 1
                        && clause.arguments().get(0) instanceof Expr.Call tuple
                        && tuple.name().equals("tuple")
                ? tuple.arguments()
                : clause.arguments();
        if (given.size() < kind.least || given.size() > kind.most) {
            throw new QueryException(
                    NUMBER_OF_ARGUMENTS_DOESNT_MATCH,
                    clause.position(),
                    "The engine %s takes %d to %d columns".formatted(clause.name(), kind.least, kind.most));
        }
        return new TableEngine(
                kind,
                given.stream()
                        .map(argument -> {
                            if (argument instanceof Expr.Identifier column) {
                                return String.join(".", column.parts());
                            }
                            throw new QueryException(
                                    BAD_ARGUMENTS,
                                    argument.position(),
                                    "The arguments of " + clause.name() + " are names of columns");
                        })
                        .toList());
    }

    public boolean isMergeTree() {
        return kind != Kind.MEMORY && kind != Kind.NULL;
    }

    /** Whether rows with equal sorting keys become fewer rows. */
    public boolean merges() {
        return isMergeTree() && kind != Kind.MERGE_TREE;
    }

    /** The version and sign columns, which decide a merge and so are as fixed as a key. */
    public List<String> fixedColumns() {
        return arguments.stream()
                .limit(kind == Kind.SUMMING ? 0 : kind == Kind.REPLACING ? 1 : 2)
                .toList();
    }
}

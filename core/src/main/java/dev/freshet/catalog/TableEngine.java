package dev.freshet.catalog;

import static dev.freshet.error.ErrorCode.BAD_ARGUMENTS;
import static dev.freshet.error.ErrorCode.NUMBER_OF_ARGUMENTS_DOESNT_MATCH;
import static dev.freshet.error.ErrorCode.UNKNOWN_STORAGE;
import static java.util.stream.Collectors.joining;

import dev.freshet.error.QueryException;
import dev.freshet.sql.tree.Expr;
import dev.freshet.sql.tree.Privilege;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;

/**
 * What a table does with its rows.
 *
 * @param arguments are the columns that the ENGINE clause names, or for an external table its texts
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
        NULL("Null", 0, 0),
        ICEBERG_LOCAL("IcebergLocal", 1, 2),
        ICEBERG_S3("IcebergS3", 1, 5),
        ICEBERG_REST("IcebergREST", 2, 2),
        KAFKA("Kafka", 0, 4);

        private final String spelling;
        private final int least;
        private final int most;

        Kind(String spelling, int least, int most) {
            this.spelling = spelling;
            this.least = least;
            this.most = most;
        }

        public String spelling() {
            return spelling;
        }

        public boolean isIceberg() {
            return this == ICEBERG_LOCAL || this == ICEBERG_S3 || this == ICEBERG_REST;
        }

        /** Whether another system has the rows, so that DuckDB has no table for them. */
        public boolean isExternal() {
            return isIceberg() || this == KAFKA;
        }

        /** What it takes to point a table or a table function at that system. */
        public List<Privilege> privileges() {
            return switch (this) {
                case ICEBERG_LOCAL -> List.of(Privilege.FILE);
                case ICEBERG_S3 -> List.of(Privilege.S3);
                case ICEBERG_REST -> List.of(Privilege.URL, Privilege.S3);
                case KAFKA -> List.of(Privilege.KAFKA);
                default -> List.of();
            };
        }
    }

    private static final Map<String, Kind> KINDS =
            Arrays.stream(Kind.values()).collect(Collectors.toMap(each -> each.spelling, each -> each));

    public static Optional<Kind> kindOf(String name) {
        String spelling = name.equals("Iceberg") ? Kind.ICEBERG_S3.spelling : name;
        return Optional.ofNullable(KINDS.get(spelling));
    }

    public static TableEngine of(Expr.Call clause) {
        Kind kind = kindOf(clause.name())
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
                    "The engine %s takes %d to %d %s"
                            .formatted(
                                    clause.name(), kind.least, kind.most, kind.isExternal() ? "arguments" : "columns"));
        }
        return new TableEngine(
                kind,
                given.stream()
                        .map(argument -> {
                            if (argument instanceof Expr.Identifier column) {
                                return String.join(".", column.parts());
                            }
                            if (kind.isExternal()
                                    && argument instanceof Expr.Literal literal
                                    && literal.value() instanceof String text) {
                                return text;
                            }
                            throw new QueryException(
                                    BAD_ARGUMENTS,
                                    argument.position(),
                                    "The arguments of " + clause.name()
                                            + (kind.isExternal() ? " are strings" : " are names of columns"));
                        })
                        .toList());
    }

    public boolean isMergeTree() {
        return kind != Kind.MEMORY && kind != Kind.NULL && !kind.isExternal();
    }

    @Override
    public String toString() {
        // The arguments may hold a credential.
        return kind.spelling;
    }

    /** Whether rows with equal sorting keys become fewer rows. */
    public boolean merges() {
        return isMergeTree() && kind != Kind.MERGE_TREE;
    }

    /** Whether a merge makes a new row of several, and does not just pick among them. */
    public boolean combines() {
        return kind == Kind.SUMMING || kind == Kind.AGGREGATING;
    }

    /** The version and sign columns, which decide a merge and so are as fixed as a key. */
    public List<String> fixedColumns() {
        return arguments.stream()
                .limit(kind == Kind.SUMMING || kind.isExternal() ? 0 : kind == Kind.REPLACING ? 1 : 2)
                .toList();
    }
}

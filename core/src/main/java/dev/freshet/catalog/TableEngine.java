package dev.freshet.catalog;

import static dev.freshet.error.ErrorCode.BAD_ARGUMENTS;
import static dev.freshet.error.ErrorCode.NUMBER_OF_ARGUMENTS_DOESNT_MATCH;

import dev.freshet.error.QueryException;
import dev.freshet.sql.tree.Expr;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * What a table does with its rows.
 *
 * @param arguments are the columns that the ENGINE clause names, or for a Distributed or an external table its texts
 */
public record TableEngine(String name, Family family, List<String> arguments) {
    public static final String DISTRIBUTED = "Distributed";
    public static final String MERGE = "Merge";
    private static final String REPLICATED = "Replicated";

    /** How a local engine treats rows. All the engines of other systems are EXTERNAL. */
    public enum Family {
        MERGE_TREE("MergeTree", 0, 0),
        SUMMING("SummingMergeTree", 0, Integer.MAX_VALUE),
        AGGREGATING("AggregatingMergeTree", 0, 0),
        REPLACING("ReplacingMergeTree", 0, 2),
        COLLAPSING("CollapsingMergeTree", 1, 1),
        VERSIONED_COLLAPSING("VersionedCollapsingMergeTree", 2, 2),
        MEMORY("Memory", 0, 0),
        LOG("Log", 0, 0),
        TINY_LOG("TinyLog", 0, 0),
        STRIPE_LOG("StripeLog", 0, 0),
        DISTRIBUTED(TableEngine.DISTRIBUTED, 3, 5),
        BUFFER("Buffer", 9, 12),
        MERGE(TableEngine.MERGE, 2, 2),
        SET("Set", 0, 0),
        JOIN("Join", 3, Integer.MAX_VALUE),
        NULL("Null", 0, 0),
        EXTERNAL("", 0, 0);

        private final String spelling;
        private final int minArguments;
        private final int maxArguments;

        Family(String spelling, int minArguments, int maxArguments) {
            this.spelling = spelling;
            this.minArguments = minArguments;
            this.maxArguments = maxArguments;
        }

        private boolean isMergeTree() {
            return spelling.endsWith("MergeTree");
        }

        static List<TableKind.Engine> enginesOf(TableKind local) {
            return EnumSet.range(MERGE_TREE, NULL).stream()
                    .flatMap(each -> (each.isMergeTree() ? Stream.of("", REPLICATED) : Stream.of(""))
                            .map(prefix -> new TableKind.Engine(
                                    local,
                                    List.of(prefix + each.spelling),
                                    each.minArguments,
                                    each.maxArguments,
                                    List.of(),
                                    false)))
                    .toList();
        }
    }

    private static final Map<String, Family> FAMILIES =
            Arrays.stream(Family.values()).collect(Collectors.toMap(each -> each.spelling, each -> each));

    public static TableEngine of(Expr.Call clause) {
        TableKind.Engine engine = TableKinds.find(clause.name()).orElse(null);
        if (engine == null) {
            // The table's connector is not installed, so nothing is known of its arguments.
            return new TableEngine(clause.name(), Family.EXTERNAL, List.of());
        }
        boolean isReplicated = engine.name().startsWith(REPLICATED);
        Family family =
                FAMILIES.getOrDefault(engine.name().substring(isReplicated ? REPLICATED.length() : 0), Family.EXTERNAL);
        boolean isExternal = family == Family.EXTERNAL || namesTables(engine.name());
        List<Expr> own = clause.arguments()
                .subList(
                        isReplicated && Replica.isStated(clause.arguments()) ? 2 : 0,
                        clause.arguments().size());
        List<Expr> given = family == Family.SUMMING
                        && own.size() == 1
                        && own.get(0) instanceof Expr.Call tuple
                        && tuple.name().equals("tuple")
                ? tuple.arguments()
                : own;
        if (given.size() < engine.minArguments() || given.size() > engine.maxArguments()) {
            throw new QueryException(
                    NUMBER_OF_ARGUMENTS_DOESNT_MATCH,
                    clause.position(),
                    "The engine %s takes %d to %d %s"
                            .formatted(
                                    clause.name(),
                                    engine.minArguments(),
                                    engine.maxArguments(),
                                    isExternal ? "arguments" : "columns"));
        }
        return new TableEngine(
                engine.name(),
                family,
                given.stream()
                        // With one shard a sharding key decides nothing, and a Buffer's limits do not as it passes rows
                        // on at once.
                        .limit(family == Family.DISTRIBUTED ? 3 : family == Family.BUFFER ? 2 : given.size())
                        .map(argument -> {
                            if (argument instanceof Expr.Identifier column) {
                                return String.join(".", column.parts());
                            }
                            if (isExternal
                                    && argument instanceof Expr.Literal literal
                                    && literal.value() instanceof String text) {
                                return text;
                            }
                            throw new QueryException(
                                    BAD_ARGUMENTS,
                                    argument.position(),
                                    "The arguments of " + clause.name()
                                            + (isExternal ? " are strings" : " are names of columns"));
                        })
                        .toList());
    }

    /** Whether the engine stands for other tables, which its first arguments name. */
    public static boolean namesTables(String engine) {
        return engine.equals(DISTRIBUTED) || engine.equals(MERGE) || engine.equals(Family.BUFFER.spelling);
    }

    /** The keys of {@code Join(strictness, kind, keys..)}. */
    public List<String> joinKeys() {
        return arguments.subList(2, arguments.size());
    }

    /** Whether it is a Join table that has only the first row of each key. One for a RIGHT join has them all, whatever its strictness. */
    public boolean keepsFirstOfKey() {
        return family == Family.JOIN
                && !arguments.get(0).equalsIgnoreCase("ALL")
                && !arguments.get(1).equalsIgnoreCase("RIGHT");
    }

    public boolean isMergeTree() {
        return family.isMergeTree();
    }

    public boolean isReplicated() {
        return name.startsWith(REPLICATED);
    }

    /** Whether inserted rows only pass through the table, to its views or to another table. */
    public boolean keepsNoRows() {
        return family == Family.NULL || namesTables(name);
    }

    @Override
    public String toString() {
        // The arguments may hold a credential.
        return name;
    }

    /** Whether rows with equal sorting keys become fewer rows. */
    public boolean merges() {
        return isMergeTree() && family != Family.MERGE_TREE;
    }

    /** Whether a merge makes a new row of several, and does not just pick among them. */
    public boolean combines() {
        return family == Family.SUMMING || family == Family.AGGREGATING;
    }

    /** The version and sign columns, which decide a merge and so are as fixed as a key. */
    public List<String> fixedColumns() {
        return arguments.stream()
                .limit(family == Family.SUMMING || !isMergeTree() ? 0 : family == Family.REPLACING ? 1 : 2)
                .toList();
    }
}

package dev.freshet.analyze.table;

import static dev.freshet.error.ErrorCode.INVALID_PARTITION_VALUE;

import dev.freshet.analyze.Analyzer;
import dev.freshet.catalog.TableDefinition;
import dev.freshet.error.QueryException;
import dev.freshet.plan.Expression;
import dev.freshet.plan.Expressions;
import dev.freshet.plan.Plan;
import dev.freshet.sql.tree.Alteration;
import dev.freshet.sql.tree.Expr;
import dev.freshet.type.Type;
import dev.freshet.type.Types;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Expressions on a table's partition key. */
public final class Partitions {
    private final Analyzer analyzer;
    private final List<Expression> parts;

    /** The expressions are stated on the given rows, which have the columns of the table's scan. */
    public Partitions(Analyzer analyzer, TableDefinition table, Plan rows) {
        this.analyzer = analyzer;
        Expr key = table.layout().partitionBy();
        parts = key == null
                ? List.of()
                : fields(key).stream()
                        .map(part -> analyzer.scalar(part, analyzer.scope(table, rows)))
                        .toList();
    }

    private Partitions(Analyzer analyzer, List<Expression> parts) {
        this.analyzer = analyzer;
        this.parts = parts;
    }

    private static List<Expr> fields(Expr value) {
        return value instanceof Expr.Call tuple && tuple.name().equals("tuple") ? tuple.arguments() : List.of(value);
    }

    public List<Expression> key() {
        return parts;
    }

    /** The partition's value as text. */
    public Expression text() {
        return parts.isEmpty()
                ? Expressions.literal("tuple()")
                : string(parts.size() == 1 ? parts.get(0) : Expressions.call("tuple", parts));
    }

    /** ClickHouse's id for keys of integers and dates, such as {@code 20260102-3}. For other keys, their text. */
    public Expression id() {
        if (parts.isEmpty()) {
            return Expressions.literal("all");
        }
        if (!parts.stream()
                .allMatch(part -> Types.isInteger(part.type())
                        || Types.isDate(part.type())
                        || part.type().base() instanceof Type.DateTime)) {
            return text();
        }
        return Expressions.call(
                "concat",
                parts.stream()
                        .flatMap(part -> Stream.of(
                                Expressions.literal("-"),
                                string(
                                        Types.isDate(part.type())
                                                ? Expressions.call("toYYYYMMDD", part)
                                                : Types.isMoment(part.type())
                                                        ? Expressions.call("toUInt32", part)
                                                        : part)))
                        .skip(1)
                        .toList());
    }

    private static Expression string(Expression value) {
        return Expressions.cast(
                Expressions.call("ifNull", Expressions.call("toString", value), Expressions.literal("NULL")),
                Types.STRING);
    }

    /** True if the id is that of the named partition, which need not have any rows. */
    public Expression isIdOf(Expression id, Alteration.Partition partition) {
        if (partition.id() != null) {
            return Expressions.call("equals", id, Expressions.literal(partition.id()));
        }
        if (partition.value() == null) {
            return Expressions.TRUE;
        }
        List<Expr> given = fields(partition.value());
        Partitions named = new Partitions(
                analyzer,
                IntStream.range(0, parts.size())
                        .mapToObj(i -> Expressions.cast(
                                analyzer.constant(given.get(i)), parts.get(i).type()))
                        .toList());
        // A value that the cast has changed names no partition.
        return Expressions.and(List.of(named.matches(partition), Expressions.call("equals", id, named.id())));
    }

    /** True for the rows of the named partition. */
    public Expression matches(Alteration.Partition partition) {
        if (partition.id() != null) {
            return Expressions.call("equals", id(), Expressions.literal(partition.id()));
        }
        Expr value = partition.value();
        if (value == null) {
            return Expressions.TRUE;
        }
        List<Expr> given = fields(value);
        if (given.size() != parts.size()) {
            throw new QueryException(
                    INVALID_PARTITION_VALUE,
                    value.position(),
                    "The partition key has %d fields, but %d were given".formatted(parts.size(), given.size()));
        }
        try {
            return Expressions.and(IntStream.range(0, parts.size())
                    .mapToObj(i -> {
                        Expression wanted = analyzer.constant(given.get(i));
                        return Expressions.call(
                                wanted.type().isNullable() ? "isNotDistinctFrom" : "equals", parts.get(i), wanted);
                    })
                    .toList());
        } catch (QueryException failure) {
            throw failure.at(value.position());
        }
    }
}

package dev.freshet.analyze.table;

import static dev.freshet.error.ErrorCode.INVALID_PARTITION_VALUE;

import dev.freshet.analyze.Analyzer;
import dev.freshet.analyze.TableScopes;
import dev.freshet.analyze.names.PartitionName;
import dev.freshet.catalog.TableDefinition;
import dev.freshet.error.QueryException;
import dev.freshet.plan.Expression;
import dev.freshet.plan.Expressions;
import dev.freshet.plan.Plan;
import dev.freshet.sql.tree.Alteration;
import dev.freshet.sql.tree.Expr;
import dev.freshet.sql.tree.Syntax;
import java.util.List;
import java.util.stream.IntStream;

/** Expressions on a table's partition key. */
public final class Partitions {
    private final Analyzer analyzer;
    private final List<Expression> parts;

    /** The expressions are stated on the given rows, which have the columns of the table's scan. */
    public Partitions(Analyzer analyzer, TableDefinition table, Plan rows) {
        this.analyzer = analyzer;
        parts = TableScopes.partitionKey(analyzer, table, rows);
    }

    private Partitions(Analyzer analyzer, List<Expression> parts) {
        this.analyzer = analyzer;
        this.parts = parts;
    }

    public List<Expression> key() {
        return parts;
    }

    public Expression text() {
        return new PartitionName(parts).text();
    }

    public Expression id() {
        return new PartitionName(parts).id();
    }

    /** True if the id is that of the named partition, which need not have any rows. */
    public Expression isIdOf(Expression id, Alteration.Partition partition) {
        if (partition.id() != null) {
            return Expressions.call("equals", id, Expressions.literal(partition.id()));
        }
        if (partition.value() == null) {
            return Expressions.TRUE;
        }
        List<Expr> given = Syntax.tupleElements(partition.value());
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
        List<Expr> given = Syntax.tupleElements(value);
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

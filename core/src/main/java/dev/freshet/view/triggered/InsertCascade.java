package dev.freshet.view.triggered;

import static dev.freshet.error.ErrorCode.NO_SUCH_COLUMN_IN_TABLE;
import static java.util.Objects.requireNonNull;

import dev.freshet.access.Authority;
import dev.freshet.analyze.Analyzer;
import dev.freshet.analyze.MergeRules;
import dev.freshet.analyze.names.Identifiers;
import dev.freshet.analyze.table.Partitions;
import dev.freshet.catalog.ColumnDefinition;
import dev.freshet.catalog.HiddenColumn;
import dev.freshet.catalog.ManagedView;
import dev.freshet.catalog.QualifiedName;
import dev.freshet.catalog.Schema;
import dev.freshet.catalog.TableDefinition;
import dev.freshet.catalog.Trigger;
import dev.freshet.catalog.TriggeredView;
import dev.freshet.catalog.ViewErrors;
import dev.freshet.catalog.ViewRights;
import dev.freshet.collect.Lists;
import dev.freshet.context.QuerySettings;
import dev.freshet.context.Settings;
import dev.freshet.error.QueryException;
import dev.freshet.format.read.InputRows;
import dev.freshet.function.primitive.Reduction;
import dev.freshet.function.scalar.Guards;
import dev.freshet.plan.AggregateCall;
import dev.freshet.plan.Column;
import dev.freshet.plan.Expression;
import dev.freshet.plan.Expressions;
import dev.freshet.plan.Plan;
import dev.freshet.plan.Plans;
import dev.freshet.sql.tree.Privilege;
import dev.freshet.storage.commit.StoredForms;
import dev.freshet.storage.commit.Write;
import dev.freshet.storage.table.DeduplicationLog;
import dev.freshet.storage.table.ExpiredRows;
import dev.freshet.storage.table.Origins;
import dev.freshet.storage.table.TableWriter;
import dev.freshet.type.Quoting;
import dev.freshet.type.Types;
import dev.freshet.view.TargetColumns;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One INSERT and all the triggered views that it fires, in one transaction. The whole INSERT is one block. Each table takes
 * it in turn: checks, deduplication, storage, and then its views.
 */
public final class InsertCascade {
    /** How a block is recognised when it comes again. */
    public sealed interface Identity {
        /** The block is never recognised, so a retry inserts it again. */
        record None() implements Identity {}

        /** By the values of these columns, in their order. */
        record Content(Set<String> columns) implements Identity {}

        record Token(String text) implements Identity {}
    }

    /** Stands for the partition of rows that are inserted as expired, in the deduplication window. */
    private static final String EXPIRED = "expired";

    private final Write write;
    private final Analyzer analyzer;
    private final Settings settings;

    public InsertCascade(Write write, Analyzer analyzer, Settings settings) {
        this.write = write;
        this.analyzer = analyzer;
        this.settings = settings;
    }

    /** Fires no view, as the rows are those of a new table, or take the place of others. */
    public void fill(TableDefinition table, InputRows input) {
        insert(table, input, new Identity.None(), List.of(), null, analyzer.authority());
    }

    /** Gives the rows to views that keep the table's expired rows, and to nothing else. Returns their number. */
    public long insertAsExpired(TableDefinition table, InputRows input, Identity identity, List<ManagedView> keepers) {
        Plan block = write.transaction()
                .materialize(new RowChecks(analyzer)
                        .checked(
                                table, new TableWriter(write, table, analyzer).stamp(input.complete(table, analyzer))));
        write.requireRoom();
        if (!(identity instanceof Identity.None) && DeduplicationLog.window(table) > 0) {
            // The same rows may be given to one view after the other, and as live rows too.
            String known = identities(table, block, Expressions.literal(""), withEphemeral(table, input, identity))
                    + keepers.stream().map(ManagedView::id).toList().toString();
            if (!new DeduplicationLog(write, table)
                    .admit(new TreeMap<>(Map.of(EXPIRED, StoredForms.digest(known))))
                    .isEmpty()) {
                return 0;
            }
        }
        keepers.forEach(view -> new ExpiredRows(write, analyzer).keep(view, table, block));
        return (Long) requireNonNull(write.transaction().aggregate(block, AggregateCall.countRows()));
    }

    public void insert(TableDefinition table, InputRows input, Identity identity) {
        insert(
                table,
                input,
                withEphemeral(table, input, identity),
                write.schema().triggeredBy(table.name()),
                null,
                analyzer.authority());
    }

    /** The origin is the source of the triggered view that gives the rows, if one does. */
    private void insert(
            TableDefinition table,
            InputRows input,
            Identity identity,
            List<TriggeredView> views,
            @Nullable QualifiedName origin,
            Authority inserter) {
        Optional<QualifiedName> local = table.forwardsTo();
        TableWriter writer = local.isPresent() ? null : new TableWriter(write, table, analyzer);
        Plan complete = input.complete(table, analyzer);
        Plan block = new RowChecks(analyzer)
                .checked(
                        table,
                        writer == null ? TableWriter.stamp(complete, Expressions.literal(0)) : writer.stamp(complete));

        boolean deduplicates = !(identity instanceof Identity.None) && hasWindow(table);
        boolean stores = !table.tableEngine().keepsNoRows();
        if (!views.isEmpty() || deduplicates || !stores) {
            block = write.transaction().materialize(block);
        }
        if (local.isPresent()) {
            new ViewRights(write.schema()).require(inserter, Privilege.INSERT, local.get());
            TableDefinition next = write.schema().storing(table);
            InputRows passed = forwarded(table, input.values().keySet(), block, next);
            // The local table cannot tell a default of the Distributed one from a given value.
            Identity onward = identity instanceof Identity.Content
                    ? new Identity.Content(passed.values().keySet())
                    : identity;
            insert(
                    next,
                    passed,
                    withEphemeral(next, passed, onward),
                    write.schema().triggeredBy(next.name()),
                    origin,
                    inserter);
        }
        Optional<String> token = Optional.empty();
        if (deduplicates) {
            Expression partition = new Partitions(analyzer, table, block).id();
            SortedMap<String, String> identities = identities(table, block, partition, identity);
            Set<String> seen = DeduplicationLog.window(table) > 0
                    ? new DeduplicationLog(write, table).admit(identities)
                    : Set.of();
            if (seen.size() == identities.size()) {
                return;
            }
            if (!seen.isEmpty()) {
                block = Plans.filter(
                        block,
                        Expressions.call(
                                "notIn",
                                Lists.concat(
                                        List.of(partition),
                                        seen.stream().map(Expressions::literal).toList())));
            }
            identities.keySet().removeAll(seen);
            token = Optional.of(identities.toString()).filter(text -> settings.get(QuerySettings.DEDUPLICATE_IN_VIEWS));
        }
        boolean merges = table.tableEngine().merges() && settings.get(QuerySettings.OPTIMIZE_ON_INSERT);
        boolean wasEmpty = write.state().version(table.id()).rows() == 0;
        long stored =
                stores ? requireNonNull(writer).append(merges ? MergeRules.stored(analyzer, table, block) : block) : 0;
        if (stored > 0 && origin == null) {
            Origins.noteDirect(write, table);
        } else if (stored > 0 && origin != null) {
            Origins.noteTriggered(write, table, origin, wasEmpty);
        }
        if (!views.isEmpty() && (stored > 0 || !isEmpty(block))) {
            for (TriggeredView view : views) {
                push(view, table.name(), block, token);
            }
        }
    }

    /**
     * A Distributed table passes its ordinary columns on, and the local table computes the others itself. A given value that
     * would be lost on the way fails the insert.
     */
    private static InputRows forwarded(TableDefinition table, Set<String> given, Plan block, TableDefinition local) {
        List<Column> ordinary = block.columns().stream()
                .filter(column -> table.find(column.name())
                        .filter(ColumnDefinition::isOrdinary)
                        .isPresent())
                .toList();
        for (String name : given) {
            boolean arrives = table.column(name).isOrdinary()
                    ? local.find(name).filter(ColumnDefinition::isInsertable).isPresent()
                    : local.columns().stream()
                            .noneMatch(column -> !column.isInsertable() && Identifiers.usesEphemeral(column, local));
            if (!arrives) {
                throw new QueryException(
                        NO_SUCH_COLUMN_IN_TABLE,
                        "%s cannot pass the column %s on to its local table %s"
                                .formatted(table.name(), Quoting.backQuoted(name), local.name()));
            }
        }
        return TargetColumns.byName(Plans.select(block, ordinary), local);
    }

    private boolean isEmpty(Plan block) {
        return Long.valueOf(0).equals(write.transaction().aggregate(block, AggregateCall.countRows()));
    }

    /** Runs the view on a block of its source, or on the whole source for POPULATE. */
    public void push(TriggeredView view, QualifiedName source, Plan block, Optional<String> token) {
        try {
            ViewRights.requireOnTarget(analyzer.authority(), view, Privilege.INSERT);
            TableDefinition target = write.schema().writable(view.name());
            List<Trigger> triggers = view.triggers();
            for (int i = 0; i < triggers.size(); i++) {
                if (triggers.get(i).source().equals(source)) {
                    String branch = view.id() + "/" + i + "/";
                    Plan rows = analyzer.triggered(view, triggers.get(i), block);
                    // The query log has NULL where ClickHouse's has a number, so archives made for that take their
                    // defaults.
                    insert(
                            target,
                            source.database().equals(Schema.SYSTEM)
                                    ? TargetColumns.asSelected(rows, target)
                                    : TargetColumns.byName(rows, target),
                            token.<Identity>map(text -> new Identity.Token(branch + text))
                                    .orElse(new Identity.None()),
                            write.schema().triggeredBy(target.name()),
                            source,
                            analyzer.authority().inside(view.query().definer()));
                }
            }
        } catch (QueryException failure) {
            throw ViewErrors.readsAll(analyzer.authority(), write.schema(), view, Set.of(source))
                    ? failure.within("while pushing to view " + view.name())
                    : ViewErrors.withoutValues(failure, view.name());
        }
    }

    /** Each partition's part is known by the whole block, as two different inserts may agree in one partition. */
    private SortedMap<String, String> identities(
            TableDefinition table, Plan block, Expression partition, Identity identity) {
        Map<Column, AggregateCall> calls = new LinkedHashMap<>();
        if (identity instanceof Identity.Content content) {
            List<ColumnDefinition> stored = table.storedColumns();
            AggregateCall digest = digest(
                    block,
                    content,
                    IntStream.range(0, stored.size())
                            .filter(i ->
                                    content.columns().contains(stored.get(i).name()))
                            .mapToObj(block.columns()::get)
                            .toList());
            calls.put(new Column("digest", digest.type()), digest);
        }
        List<List<@Nullable Object>> parts = write.transaction()
                .rows(new Plan.Aggregate(block, Map.of(new Column("partition", Types.STRING), partition), calls));
        String text = identity instanceof Identity.Token token
                ? "token " + token.text()
                : "content "
                        + parts.stream()
                                .map(part -> new BigInteger(String.valueOf(part.get(1))))
                                .reduce(BigInteger.ZERO, BigInteger::xor);
        SortedMap<String, String> identities = new TreeMap<>();
        parts.forEach(part -> identities.put((String) requireNonNull(part.get(0)), StoredForms.digest(text)));
        return identities;
    }

    /** The block has no EPHEMERAL columns, so an input that gives one is identified before it becomes a block. */
    private Identity withEphemeral(TableDefinition table, InputRows input, Identity identity) {
        if (!(identity instanceof Identity.Content content)
                || content.columns().stream().map(table::column).noneMatch(ColumnDefinition::isEphemeral)
                || !hasWindow(table)) {
            return identity;
        }
        Map<Column, Expression> given = new LinkedHashMap<>();
        Stream.of(input.values(), input.missing())
                .flatMap(each -> new TreeMap<>(each).values().stream())
                .forEach(value -> given.put(new Column("given", value.type()), value));
        Plan rows = TableWriter.stamp(Plans.project(input.plan(), given), Expressions.literal(0));
        return new Identity.Token("content "
                + write.transaction()
                        .aggregate(rows, digest(rows, content, rows.columns().subList(0, given.size()))));
    }

    private static AggregateCall digest(Plan block, Identity.Content content, List<Column> values) {
        List<Expression> parts = new ArrayList<>(List.of(
                HiddenColumn.BLOCK_OFFSET.in(block), Expressions.literal(new TreeSet<>(content.columns()).toString())));
        parts.addAll(values);
        return AggregateCall.folding(
                Reduction.BIT_XOR, Expressions.apply("digest", Expressions.call("tuple", parts), Guards::digest));
    }

    /** Whether any table that an insert into this one reaches remembers its blocks. */
    private boolean hasWindow(TableDefinition table) {
        return write.schema().cascade(table).stream().anyMatch(each -> DeduplicationLog.window(each) > 0);
    }
}

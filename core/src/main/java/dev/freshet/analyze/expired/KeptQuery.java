package dev.freshet.analyze.expired;

import static dev.freshet.error.ErrorCode.QUERY_IS_NOT_SUPPORTED_IN_MATERIALIZED_VIEW;

import dev.freshet.catalog.QualifiedName;
import dev.freshet.catalog.TableDefinition;
import dev.freshet.collect.Maps;
import dev.freshet.error.QueryException;
import dev.freshet.plan.Expression;
import dev.freshet.plan.Expressions;
import dev.freshet.plan.Plan;
import dev.freshet.plan.Plans;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/**
 * A view's query over the live and the expired rows of some tables. Each way from such a table must lead to an aggregate, through
 * operators that treat each row on its own. The rows are folded below the first of those that needs another table.
 */
public final class KeptQuery {
    /** Stands for the table of the folded rows until all the columns of that are known. */
    private static final String UNBOUND = "expired";

    /** A node of the new plan, and the ways up to it that have yet to meet their aggregate. */
    private record Part(Plan plan, List<Branch> open) {
        Part then(Plan node, UnaryOperator<Branch> step) {
            return new Part(node, open.stream().map(step).toList());
        }
    }

    private final QualifiedName view;
    private final Refusals refusals;
    private final Map<Long, OwnRows> tables = new HashMap<>();
    private final Map<OwnRows, TableFold> folds = new LinkedHashMap<>();
    private final Plan original;
    private final Plan plan;

    /** The query must be normalized. */
    public KeptQuery(QualifiedName view, Plan query, Collection<TableDefinition> expiring) {
        this.view = view;
        this.refusals = new Refusals(view);
        this.original = query;
        expiring.forEach(table -> tables.put(table.id(), OwnRows.of(table)));
        this.plan = closed(query, refusals::ofRows);
    }

    public static QueryException refusal(QualifiedName view, String reason) {
        return new QueryException(
                QUERY_IS_NOT_SUPPORTED_IN_MATERIALIZED_VIEW,
                "View %s cannot keep expired rows: %s".formatted(view, reason));
    }

    public List<TableFold> folds() {
        return List.copyOf(folds.values());
    }

    /** The query on the live rows alone. */
    public Plan original() {
        return original;
    }

    /** The layout of the table that the folded rows need. */
    public KeptTable layout() {
        return new KeptTable(view, folds());
    }

    /** The query, given the table of the folded rows. */
    public Plan plan(TableDefinition kept) {
        KeptTable layout = layout();
        layout.require(kept);
        return Plans.replaceScans(
                plan, scan -> scan.table().equals(UNBOUND) ? layout.scan(kept, scan.columns()) : scan);
    }

    /** What those of the view's columns that are keys of its groups stand for on the fold's source, by their places. */
    public Map<Integer, Expression> keyColumns(TableFold fold) {
        return new KeyLineage(original, fold).ofResult();
    }

    private Plan closed(Plan node, Function<TableDefinition, QueryException> refusal) {
        Part part = visit(node);
        requireClosed(part, refusal);
        return part.plan;
    }

    private static void requireClosed(Part part, Function<TableDefinition, QueryException> refusal) {
        if (!part.open.isEmpty()) {
            throw refusal.apply(tableOf(part));
        }
    }

    private static TableDefinition tableOf(Part part) {
        return part.open.get(0).own().table();
    }

    private Part visit(Plan given) {
        Plan node = given.map(
                input -> input,
                expression -> Expressions.mapSubqueries(expression, query -> closed(query, refusals::ofSubquery)));
        if (node instanceof Plan.Scan scan) {
            return new Part(
                    scan,
                    Stream.ofNullable(tables.get(scan.tableId()))
                            .map(own -> Branch.of(own, scan))
                            .toList());
        }
        List<Part> inputs = node.inputs().stream().map(this::visit).toList();
        if (node.expressions().stream()
                .flatMap(Plans::subqueries)
                .anyMatch(query -> !Plans.outerColumns(query).isEmpty())) {
            inputs.forEach(input -> requireClosed(input, refusals::ofSubquery));
        }
        if (node instanceof Plan.Join join) {
            return join(join, inputs.get(0), inputs.get(1));
        }
        if (node instanceof Plan.Union union) {
            return new Part(
                    new Plan.Union(
                            union.columns(), inputs.stream().map(Part::plan).toList()),
                    inputs.stream()
                            .flatMap(input -> input.open.stream()
                                    .map(branch -> branch.projected(Maps.zip(union.columns(), input.plan.columns()))))
                            .toList());
        }
        return node instanceof Plan.Unary unary
                ? unary(unary.withInput(inputs.get(0).plan), inputs.get(0))
                : new Part(node, List.of());
    }

    private Part unary(Plan node, Part input) {
        if (node instanceof Plan.Project project) {
            return input.then(node, branch -> branch.projected(project.outputs()));
        }
        if (node instanceof Plan.Filter filter) {
            return input.then(node, branch -> branch.filtered(filter.predicate()));
        }
        if (node instanceof Plan.Unnest unnest) {
            return input.then(node, branch -> branch.unnested(unnest));
        }
        if (node instanceof Plan.Sort) {
            return input.then(node, branch -> branch);
        }
        if (node instanceof Plan.Aggregate aggregate && !input.open.isEmpty()) {
            MergedGroups groups = new MergedGroups(aggregate, refusals);
            for (Branch branch : input.open) {
                TableFold fold = folds.computeIfAbsent(branch.own(), own -> new TableFold(folds.size(), own));
                groups.add(branch, fold, () -> unbound(fold));
            }
            return new Part(groups.plan(), List.of());
        }
        requireClosed(input, Plans.isFence(node) ? refusals::ofPolicy : refusals::ofOrder);
        return new Part(node, List.of());
    }

    /** A later aggregate may add columns to the fold, which renames the others, so the names are left to the binding. */
    private Plan unbound(TableFold fold) {
        return new Plan.Scan(Plan.Scan.UNVERSIONED, UNBOUND, fold.allNames());
    }

    private Part join(Plan.Join join, Part left, Part right) {
        Plan node = new Plan.Join(join.kind(), left.plan, right.plan, join.condition());
        if (!left.open.isEmpty() && !right.open.isEmpty()) {
            throw refusals.ofPair(tableOf(left), tableOf(right));
        }
        if (join.kind() == Plan.Join.Kind.FULL) {
            requireClosed(left, refusals::ofPaddedSide);
        }
        if (join.kind() != Plan.Join.Kind.INNER) {
            requireClosed(right, refusals::ofPaddedSide);
        }
        return right.open.isEmpty()
                ? left.then(node, branch -> branch.joined(join.kind(), right.plan, join.condition()))
                : right.then(node, branch -> branch.joined(join.kind(), left.plan, join.condition()));
    }
}

package dev.freshet.incremental;

import static java.util.Objects.requireNonNull;

import dev.freshet.catalog.HiddenColumn;
import dev.freshet.collect.Lists;
import dev.freshet.collect.Maps;
import dev.freshet.function.primitive.Primitive;
import dev.freshet.function.primitive.Term;
import dev.freshet.function.scalar.Guards;
import dev.freshet.plan.Column;
import dev.freshet.plan.Expression;
import dev.freshet.plan.Expressions;
import dev.freshet.plan.Plan;
import dev.freshet.plan.Plans;
import dev.freshet.type.Type;
import dev.freshet.type.Types;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Gives each row of a plan without keyed operators columns in which it differs from all the others. */
public final class RowIdentities {
    private static final int MAX_COLUMNS = 12;

    public record Identified(Plan rows, List<Column> identity) {
        /** Each join adds its sides' identities, so they would double with each level of views. A long one is hashed to 128 bits. */
        Identified bounded() {
            if (identity.size() <= MAX_COLUMNS) {
                return this;
            }
            Expression digest = Expressions.apply("digest", Expressions.call("tuple", identity), Guards::digest);
            Column column = new Column("identity", digest.type());
            return new Identified(Plans.extend(rows, Map.of(column, digest)), List.of(column));
        }
    }

    private final Function<String, Optional<Stage>> stages;

    /** The function finds a stage by the name of its table. */
    public RowIdentities(Function<String, Optional<Stage>> stages) {
        this.stages = stages;
    }

    public Identified of(Plan plan) {
        if (plan instanceof Plan.Scan scan) {
            return scan(scan);
        }
        if (plan instanceof Plan.Numbers numbers) {
            Column number = numbers.number().copy();
            return new Identified(Plans.extend(numbers, Map.of(number, numbers.number())), List.of(number));
        }
        if (plan instanceof Plan.Values values) {
            Column place = new Column("place", Types.INT64);
            List<List<Expression>> rows = IntStream.range(0, values.rows().size())
                    .mapToObj(i -> Lists.concat(values.rows().get(i), List.of(Expressions.literal(i))))
                    .toList();
            return new Identified(
                    new Plan.Values(Lists.concat(values.columns(), List.of(place)), rows), List.of(place));
        }
        if (plan instanceof Plan.Join join) {
            return join(join);
        }
        if (plan instanceof Plan.Union union) {
            return union(union);
        }
        Plan.Unary node = (Plan.Unary) plan;
        Identified input = of(node.input());
        if (node instanceof Plan.Project project) {
            Map<Column, Expression> outputs = new LinkedHashMap<>(project.outputs());
            outputs.putAll(Plans.identity(input.identity));
            return new Identified(new Plan.Project(input.rows, outputs), input.identity);
        }
        return node instanceof Plan.Unnest unnest
                ? unnest(unnest, input)
                : new Identified(node.withInput(input.rows), input.identity);
    }

    private Identified scan(Plan.Scan scan) {
        Map<Column, String> identity = new LinkedHashMap<>();
        stages.apply(scan.table())
                .ifPresentOrElse(
                        stage -> stage.identity()
                                .forEach(column -> identity.put(
                                        column.copy(),
                                        requireNonNull(stage.scan().stored().get(column)))),
                        () -> Stream.of(HiddenColumn.BLOCK_NUMBER, HiddenColumn.BLOCK_OFFSET)
                                .forEach(hidden -> identity.put(hidden.column(), hidden.storedName())));
        Map<Column, String> stored = new LinkedHashMap<>(scan.stored());
        stored.putAll(identity);
        return new Identified(new Plan.Scan(scan.tableId(), scan.table(), stored), List.copyOf(identity.keySet()));
    }

    private static Identified unnest(Plan.Unnest unnest, Identified input) {
        Column element = unnest.element();
        Column place = new Column("place", Types.INT64);
        Column pair = new Column("pair", new Type.Tuple(List.of(element.type(), place.type())));
        Term numbered = Term.of(
                new Type.Array(pair.type()),
                "list_transform($1, lambda item, place: %s)",
                Primitive.tuple(List.of(Primitive.of("item"), Primitive.of("place::BIGINT"))));
        Expression pairs = Expressions.primitive("enumerate", numbered, unnest.array());
        Map<Column, Expression> fields =
                Maps.zip(List.of(element, place), List.of(Expressions.field(pair, 0), Expressions.field(pair, 1)));
        return new Identified(
                Plans.extend(new Plan.Unnest(input.rows, pair, pairs), fields),
                Lists.concat(input.identity, List.of(place)));
    }

    private Identified join(Plan.Join join) {
        Identified left = of(join.left());
        if (join.kind() == Plan.Join.Kind.SEMI || join.kind() == Plan.Join.Kind.ANTI) {
            return new Identified(join.with(left.rows, join.right()), left.identity);
        }
        Identified right = of(join.right());
        if (join.kind() == Plan.Join.Kind.INNER || join.kind() == Plan.Join.Kind.ASOF_INNER) {
            return new Identified(join.with(left.rows, right.rows), Lists.concat(left.identity, right.identity));
        }
        // A missing side has defaults, as NULL would not be found by =. A mark tells it from a row that has them.
        boolean padsLeft = join.kind() == Plan.Join.Kind.FULL;
        Identified first = padsLeft ? marked(left) : left;
        Identified second = marked(right);
        Map<Column, Expression> padded = new LinkedHashMap<>();
        Lists.concat(padsLeft ? first.identity : List.<Column>of(), second.identity)
                .forEach(column -> padded.put(
                        column.copy(),
                        column.type().isNullable() ? column : Expressions.call("assumeNotNull", column)));
        return new Identified(
                Plans.extend(join.with(first.rows, second.rows), padded),
                Lists.concat(padsLeft ? List.<Column>of() : left.identity, padded.keySet()));
    }

    private static Identified marked(Identified side) {
        Column present = new Column("present", Types.UINT8);
        return new Identified(
                Plans.extend(side.rows, Map.of(present, Expressions.TRUE)),
                Lists.concat(side.identity, List.of(present)));
    }

    /** The branch's number, and columns that the branches share where their identities have the same types. */
    private Identified union(Plan.Union union) {
        List<Identified> branches = union.inputs().stream().map(this::of).toList();
        List<Column> slots = new ArrayList<>(List.of(new Column("branch", Types.INT64)));
        List<Map<Column, Expression>> filled = new ArrayList<>();
        for (Identified branch : branches) {
            Map<Column, Expression> values = new HashMap<>(Map.of(slots.get(0), Expressions.literal(filled.size())));
            for (Column column : branch.identity) {
                Column slot = slots.stream()
                        .filter(each -> !values.containsKey(each) && each.type().equals(column.type()))
                        .findFirst()
                        .orElseGet(column::copy);
                if (!slots.contains(slot)) {
                    slots.add(slot);
                }
                values.put(slot, column);
            }
            filled.add(values);
        }
        List<Plan> inputs = new ArrayList<>();
        for (int i = 0; i < branches.size(); i++) {
            Map<Column, Expression> outputs =
                    Plans.identity(union.inputs().get(i).columns());
            for (Column slot : slots) {
                outputs.put(slot.copy(), filled.get(i).getOrDefault(slot, Expressions.defaultOf(slot.type())));
            }
            inputs.add(Plans.project(branches.get(i).rows, outputs));
        }
        return new Identified(new Plan.Union(Lists.concat(union.columns(), slots), inputs), slots);
    }
}

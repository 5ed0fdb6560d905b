package dev.freshet.iceberg;

import static dev.freshet.error.ErrorCode.ICEBERG_SPECIFICATION_VIOLATION;
import static java.util.Objects.requireNonNull;

import dev.freshet.collect.Lists;
import dev.freshet.collect.Maps;
import dev.freshet.error.QueryException;
import dev.freshet.function.cast.FieldConversions;
import dev.freshet.function.cast.ParquetConversions;
import dev.freshet.function.primitive.Primitive;
import dev.freshet.function.primitive.SqlTypes;
import dev.freshet.function.primitive.Term;
import dev.freshet.plan.Column;
import dev.freshet.plan.Expression;
import dev.freshet.plan.Expressions;
import dev.freshet.plan.FileLayout;
import dev.freshet.plan.Plan;
import dev.freshet.plan.Plans;
import dev.freshet.type.Quoting;
import dev.freshet.type.Type;
import dev.freshet.type.Types;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.iceberg.mapping.MappedField;
import org.apache.iceberg.mapping.NameMapping;
import org.apache.iceberg.types.Types.NestedField;
import org.jspecify.annotations.Nullable;

/**
 * Plans the reading of Parquet files by the ids of their fields, so that renamed, added, dropped and widened ones read right.
 * The ids come from each file's own footer, since DuckDB would match nested fields by name.
 *
 * @param names gives the ids for files that were written without
 */
record ParquetReader(
        Footers footers, WorkFiles work, @Nullable NameMapping names) {
    private static final List<String> VIRTUAL = List.of("file_index", "file_row_number");

    /**
     * @param name stands for the content
     * @param constants are, by field id, the values of partition columns that the file may lack
     */
    record Input(String name, Path path, Map<Integer, ?> constants) {}

    private record Layout(Footers.Node schema, Map<Integer, Optional<Object>> constants) {}

    /** Its columns are the file's number in the list, the row's place in the file, and then the fields. */
    Plan plan(List<Input> files, List<NestedField> fields) {
        Map<String, Footers.Node> schemas = footers.of(
                files.stream().collect(Collectors.toMap(Input::name, Input::path, (first, second) -> first)),
                work.transaction());
        Map<Layout, List<Integer>> groups = new LinkedHashMap<>();
        for (int i = 0; i < files.size(); i++) {
            Input file = files.get(i);
            Footers.Node schema = requireNonNull(schemas.get(file.name));
            check(file, schema);
            Map<Integer, Optional<Object>> constants = new HashMap<>();
            fields.stream()
                    .filter(field -> file.constants.containsKey(field.fieldId()) && place(schema, field) < 0)
                    .forEach(field -> constants.put(
                            field.fieldId(),
                            Optional.ofNullable(Scalars.own(field, file.constants.get(field.fieldId())))));
            groups.computeIfAbsent(new Layout(schema, constants), layout -> new ArrayList<>())
                    .add(i);
        }
        List<Column> columns = Lists.concat(
                List.of(new Column("file", Types.INT64), new Column("place", Types.INT64)),
                fields.stream()
                        .map(field -> new Column(field.name(), Columns.type(field)))
                        .toList());
        return Plans.union(
                columns,
                groups.entrySet().stream()
                        .map(group -> plan(group.getKey(), group.getValue(), files, fields, columns))
                        .toList());
    }

    private void check(Input file, Footers.Node schema) {
        Set<String> seen = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
        seen.addAll(VIRTUAL);
        for (Footers.Node column : schema.children()) {
            if (!seen.add(column.name())) {
                throw Failures.unsupported("A column named %s, which differs from another, or from %s, only in case,"
                        .formatted(Quoting.backQuoted(column.name()), String.join(" or ", VIRTUAL)));
            }
        }
        if (names == null && schema.children().stream().allMatch(column -> column.id() == null)) {
            throw Failures.unsupported(
                    "The file %s, with no field ids in a table with no name mapping,".formatted(file.name));
        }
    }

    private Plan plan(
            Layout layout, List<Integer> numbers, List<Input> files, List<NestedField> fields, List<Column> columns) {
        Column index = new Column("index", Types.INT64);
        Column place = new Column("place", Types.INT64);
        Map<Column, String> stored = Maps.zip(List.of(index, place), VIRTUAL);
        List<Expression> values =
                new ArrayList<>(List.of(pick(numbers.stream().map(Long::valueOf).toList(), index), place));
        for (NestedField field : fields) {
            int at = place(layout.schema, field);
            Optional<Object> constant = layout.constants.get(field.fieldId());
            if (at >= 0) {
                Footers.Node node = layout.schema.children().get(at);
                Column column = new Column(node.name(), Columns.type(field));
                stored.put(column, node.name());
                values.add(Expressions.apply("read", column, term -> read(term.value(), node, field, 0)));
            } else {
                values.add(new Expression.Literal(
                        Columns.type(field), constant == null ? absent(field) : constant.orElse(null)));
            }
        }
        List<String> paths = numbers.stream()
                .map(number -> files.get(number).path.toString())
                .toList();
        return Plans.project(new Plan.FileScan(new FileLayout.Parquet(), paths, stored), Maps.zip(columns, values));
    }

    /** The one of the values that a number from 0 stands for. */
    static Expression pick(List<Long> values, Expression number) {

        return Expressions.apply(
                "pick", number, term -> Term.cast(Types.INT64, "list_extract([%s], $1::BIGINT + 1)", values));
    }

    private int place(Footers.Node group, NestedField field) {
        MappedField mapped = names == null || group.children().stream().anyMatch(child -> child.id() != null)
                ? null
                : names.find(field.fieldId());
        return IntStream.range(0, group.children().size())
                .filter(i -> mapped == null
                        ? Long.valueOf(field.fieldId())
                                .equals(group.children().get(i).id())
                        : mapped.names().contains(group.children().get(i).name()))
                .findFirst()
                .orElse(-1);
    }

    /** The value of a field that is newer than the file. */
    private static @Nullable Object absent(NestedField field) {
        if (field.initialDefault() == null && field.isRequired()) {
            throw new QueryException(
                    ICEBERG_SPECIFICATION_VIOLATION,
                    "A data file lacks the required field " + Quoting.backQuoted(field.name()));
        }
        return field.initialDefault() == null
                ? Types.defaultValue(Columns.type(field))
                : Scalars.own(field, field.initialDefault());
    }

    /** A list, a map or a struct cannot be NULL here, so a missing one is empty, or has NULL in its fields. */
    private Term read(Primitive stored, Footers.Node node, NestedField field, int depth) {
        Type type = Columns.type(field);
        List<NestedField> parts = Columns.parts(field);
        Primitive item = new Primitive.Variable("p" + depth);
        return switch (field.type().typeId()) {
            case STRUCT ->
                Term.of(
                        type,
                        "%s",
                        Primitive.tuple(parts.stream()
                                .map(part -> {
                                    int at = place(node, part);
                                    return at < 0
                                            ? Term.constant(Columns.type(part), absent(part))
                                            : FieldConversions.orDefault(
                                                    read(
                                                            Primitive.call("struct_extract_at", stored, at + 1),
                                                            node.children().get(at),
                                                            part,
                                                            depth),
                                                    Columns.type(part));
                                })
                                .toList()));
            case LIST ->
                FieldConversions.orDefault(
                        Term.of(
                                type,
                                "list_transform(%s, lambda %s: %s)",
                                stored,
                                item,
                                read(item, element(node), parts.get(0), depth + 1)),
                        type);
            case MAP ->
                FieldConversions.orDefault(
                        Term.of(
                                type,
                                "list_transform(map_entries(%s), lambda %s: %s)",
                                stored,
                                item,
                                Primitive.tuple(IntStream.range(0, 2)
                                        .mapToObj(i -> read(
                                                Primitive.call("struct_extract_at", item, i + 1),
                                                node.children()
                                                        .get(0)
                                                        .children()
                                                        .get(i),
                                                parts.get(i),
                                                depth + 1))
                                        .toList())),
                        type);
            case TIME -> Term.of(type, "epoch_us(%s)", stored);
            // A bare column lets DuckDB skip row groups.
            default ->
                Term.cast(
                        type,
                        "%s",
                        node.engineType().equals(SqlTypes.of(type)) && !Types.isString(type)
                                ? stored
                                : ParquetConversions.read(Term.of(type, "%s", stored)));
        };
    }

    /** Older writers repeat the element itself, without a group around it. */
    private static Footers.Node element(Footers.Node list) {
        Footers.Node repeated = list.repeated() ? list : list.children().get(0);
        boolean wraps = !list.repeated()
                && repeated.children().size() == 1
                && !repeated.name().equals("array")
                && !repeated.name().equals(list.name() + "_tuple");
        return wraps ? repeated.children().get(0) : repeated;
    }
}

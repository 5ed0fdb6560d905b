package dev.freshet.iceberg;

import static dev.freshet.error.ErrorCode.CANNOT_INSERT_NULL_IN_ORDINARY_COLUMN;
import static dev.freshet.error.ErrorCode.INCORRECT_DATA;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.freshet.collect.Lists;
import dev.freshet.engine.duckdb.Transaction;
import dev.freshet.engine.duckdb.print.SqlLiterals;
import dev.freshet.function.Accumulator;
import dev.freshet.function.cast.Bytes;
import dev.freshet.function.cast.ParquetConversions;
import dev.freshet.function.primitive.Operator;
import dev.freshet.function.primitive.Primitive;
import dev.freshet.function.primitive.Term;
import dev.freshet.plan.AggregateCall;
import dev.freshet.plan.Column;
import dev.freshet.plan.Expression;
import dev.freshet.plan.Expressions;
import dev.freshet.plan.Plan;
import dev.freshet.plan.Plans;
import dev.freshet.type.Quoting;
import dev.freshet.type.Type;
import dev.freshet.type.Types;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.iceberg.Metrics;
import org.apache.iceberg.PartitionKey;
import org.apache.iceberg.Schema;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.types.Conversions;
import org.apache.iceberg.types.Types.DecimalType;
import org.apache.iceberg.types.Types.NestedField;
import org.apache.iceberg.types.Types.TimestampType;
import org.apache.iceberg.util.UnicodeUtil;
import org.jspecify.annotations.Nullable;

/** Has DuckDB write rows as Parquet files that are fit for the table: with its field ids, by its partitions, and with bounds. */
record FileWriter(TableMetadata metadata, ParquetReader reader) {
    /** The name of a working column, which no table may have. */
    private static final String PARTITION =
            "partition_" + Long.toHexString(UUID.randomUUID().getLeastSignificantBits());

    private static final int MAX_BOUNDED_COLUMNS = 100;
    private static final int LONGEST_BOUND = 16;

    /** The partition is null in a table without. */
    record Written(Path path, @Nullable PartitionKey partition, Metrics metrics) {}

    List<Written> write(Plan rows) {
        List<NestedField> fields = metadata.schema().columns();
        Columns.requireWritable(fields);
        List<String> options = new ArrayList<>(List.of("FILE_SIZE_BYTES '256MB'", "FIELD_IDS {" + ids(fields) + "}"));
        Map<Column, Expression> outputs = new LinkedHashMap<>();
        for (Column column : rows.columns()) {
            NestedField field = fields.get(outputs.size());
            outputs.put(
                    new Column(field.name(), column.type()),
                    Expressions.apply("write", column, term -> write(term, field, 0)));
        }
        List<PartitionKey> partitions = new ArrayList<>();
        Plan placed = rows;
        if (metadata.spec().isPartitioned()) {
            placed = partitioned(rows, partitions);
            outputs.put(
                    new Column(PARTITION, Types.INT64),
                    placed.columns().get(placed.columns().size() - 1));
            options.add("PARTITION_BY (" + PARTITION + ")");
        }
        Path folder = reader.work().next();
        reader.work().transaction().writeParquet(new Plan.Project(placed, outputs), folder, options);
        try (Stream<Path> all = Files.exists(folder) ? Files.walk(folder) : Stream.empty()) {
            return measure(all.filter(Files::isRegularFile).sorted().toList(), partitions);
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    private static String ids(List<NestedField> fields) {
        return fields.stream()
                .map(field -> SqlLiterals.name(field.name()) + ": "
                        + (field.type().isNestedType()
                                ? "{__duckdb_field_id: %d, %s}".formatted(field.fieldId(), ids(Columns.parts(field)))
                                : field.fieldId()))
                .collect(joining(", "));
    }

    private static Term write(Term value, NestedField field, int depth) {
        Type type = value.type();
        List<NestedField> parts = Columns.parts(field);
        BiFunction<Term, Integer, Term> part = (whole, i) -> write(
                Term.of(Columns.type(parts.get(i)), "struct_extract_at(%s, %s)", whole, i + 1),
                parts.get(i),
                depth + 1);
        Term item = Term.of(type, "p" + depth);
        return switch (field.type().typeId()) {
            case STRUCT ->
                struct(
                        value,
                        field,
                        IntStream.range(0, parts.size())
                                .mapToObj(i -> part.apply(value, i))
                                .toList());
            case LIST ->
                Term.of(
                        type,
                        "list_transform(%s, lambda %s: %s)",
                        value,
                        item,
                        write(item.as(Columns.type(parts.get(0))), parts.get(0), depth + 1));
            case MAP ->
                ParquetConversions.map(Term.of(
                        type,
                        "list_transform(%s, lambda %s: %s)",
                        value,
                        item,
                        Primitive.tuple(List.of(part.apply(item, 0), part.apply(item, 1)))));
            case DECIMAL -> {
                DecimalType decimal = (DecimalType) field.type();
                yield Term.of(
                        type,
                        new Primitive.Cast(
                                value.value(), new Type.Decimal(decimal.precision(), decimal.scale()), false));
            }
            case BINARY -> Bytes.toBlob(value);
            case STRING ->
                value.let(string -> Term.of(
                        type,
                        "(CASE WHEN %s THEN %s ELSE %s END)",
                        ParquetConversions.isNonText(string),
                        Primitive.failure(
                                INCORRECT_DATA,
                                "A value of %s is not UTF-8, as an Iceberg string must be. Store its hex(), or attach a table in which the column is binary"
                                        .formatted(Quoting.backQuoted(field.name()))),
                        Bytes.toText(string)));
            case TIMESTAMP ->
                ((TimestampType) field.type()).shouldAdjustToUTC() ? ParquetConversions.write(value) : value;
            case TIME, FIXED, TIMESTAMP_NANO ->
                throw Failures.unsupported("Writing the Iceberg type %s, of %s,"
                        .formatted(field.type(), Quoting.backQuoted(field.name())));
            default -> ParquetConversions.write(value);
        };
    }

    /** A tuple of nothing but NULLs stands for a NULL struct. In any other, a required field must have a value. */
    private static Term struct(Term value, NestedField field, List<Term> written) {
        List<NestedField> parts = Columns.declaredParts(field);
        Primitive struct = new Primitive.Struct(
                parts.stream().map(NestedField::name).toList(),
                written.stream().limit(parts.size()).map(Term::value).toList());
        if (field.isRequired() || parts.stream().allMatch(NestedField::isOptional)) {
            return Term.of(value.type(), struct);
        }
        Primitive lacksValue = Operator.OR.of(IntStream.range(0, parts.size())
                .filter(i -> parts.get(i).isRequired())
                .mapToObj(i -> Operator.IS_NULL.of(written.get(i)))
                .toList());
        return Term.of(
                value.type(),
                "(CASE WHEN NOT (%s) THEN %s WHEN NOT (%s) THEN %s END)",
                lacksValue,
                struct,
                isVoid(value.value(), field),
                Primitive.failure(
                        CANNOT_INSERT_NULL_IN_ORDINARY_COLUMN,
                        "A required field of %s is NULL, while others have values"
                                .formatted(Quoting.backQuoted(field.name()))));
    }

    /** Whether the value is what a missing one reads as. */
    private static Primitive isVoid(Primitive value, NestedField field) {
        List<NestedField> parts = Columns.parts(field);
        if (!field.type().isStructType()) {
            return Primitive.of(field.type().isNestedType() ? "len(%s) = 0" : "%s IS NULL", value);
        }
        return Operator.AND.of(IntStream.range(0, parts.size())
                .mapToObj(i -> isVoid(Primitive.call("struct_extract_at", value, i + 1), parts.get(i)))
                .toList());
    }

    /** Adds a column with each row's number in the list of partitions. The library works them out, so they are what readers prune by. */
    private Plan partitioned(Plan rows, List<PartitionKey> partitions) {
        List<NestedField> all = metadata.schema().columns();
        List<NestedField> sources = metadata.spec().fields().stream()
                .map(field -> Optional.ofNullable(metadata.schema().asStruct().field(field.sourceId()))
                        .orElseThrow(() -> Failures.unsupported(
                                "Writing to the partition %s, of a nested or dropped column,".formatted(field.name()))))
                .distinct()
                .toList();
        Transaction transaction = reader.work().transaction();
        Column number = new Column("number", Types.INT64);
        Plan numbered = transaction.materialize(Plans.numbered(rows, number, List.of(), List.of()));
        Schema schema = new Schema(sources);
        GenericRecord values = GenericRecord.create(schema);
        PartitionKey key = new PartitionKey(metadata.spec(), schema);
        Map<PartitionKey, Long> known = new HashMap<>();
        Plan places = reader.work()
                .pairs(pair -> transaction.forEachRow(
                        Plans.select(
                                numbered,
                                Lists.concat(
                                        List.of(number),
                                        sources.stream()
                                                .map(field -> rows.columns().get(all.indexOf(field)))
                                                .toList())),
                        row -> {
                            for (int i = 0; i < sources.size(); i++) {
                                values.set(i, Scalars.stored(sources.get(i), row.get(i + 1)));
                            }
                            key.partition(values);
                            if (!known.containsKey(key)) {
                                PartitionKey copy = key.copy();
                                known.put(copy, (long) partitions.size());
                                partitions.add(copy);
                            }
                            pair.accept((Long) requireNonNull(row.get(0)), requireNonNull(known.get(key)));
                        }));
        return Plans.sort(
                new Plan.Join(
                        Plan.Join.Kind.INNER,
                        numbered,
                        places,
                        Expressions.sameGroup(number, places.columns().get(0))),
                List.of(number));
    }

    /** Empty files are left out. Floats get no bounds, as NaN would have to be counted apart. */
    private List<Written> measure(List<Path> paths, List<PartitionKey> partitions) {
        List<NestedField> fields = metadata.schema().columns().stream()
                .filter(field -> field.type().isPrimitiveType()
                        && !Types.isFloat(Columns.type(field))
                        && !Set.of("binary", "uuid").contains(field.type().toString()))
                .limit(MAX_BOUNDED_COLUMNS)
                .toList();
        Plan rows = reader.plan(
                paths.stream()
                        .map(path -> new ParquetReader.Input(path.toString(), path, Map.of()))
                        .toList(),
                fields);
        Map<Column, AggregateCall> calls = new LinkedHashMap<>();
        Consumer<AggregateCall> add = call -> calls.put(new Column("measure", call.type()), call);
        add.accept(AggregateCall.countRows());
        for (Column column : rows.columns().subList(2, rows.columns().size())) {
            add.accept(AggregateCall.of(term -> Accumulator.count(List.of(term)), column));
            add.accept(AggregateCall.of(Accumulator::min, column));
            add.accept(AggregateCall.of(Accumulator::max, column));
        }
        return reader
                .work()
                .transaction()
                .rows(new Plan.Aggregate(rows, Plans.identity(rows.columns().subList(0, 1)), calls))
                .stream()
                .map(row -> {
                    Path path = paths.get(Math.toIntExact((Long) requireNonNull(row.get(0))));
                    String folder =
                            requireNonNull(path.getParent()).getFileName().toString();
                    return new Written(
                            path,
                            partitions.isEmpty()
                                    ? null
                                    : partitions.get(Integer.parseInt(folder.substring(PARTITION.length() + 1))),
                            metrics(fields, row));
                })
                .toList();
    }

    private static Metrics metrics(List<NestedField> fields, List<@Nullable Object> row) {
        long rows = (Long) requireNonNull(row.get(1));
        Map<Integer, Long> values = new HashMap<>();
        Map<Integer, Long> nulls = new HashMap<>();
        Map<Integer, ByteBuffer> lower = new HashMap<>();
        Map<Integer, ByteBuffer> upper = new HashMap<>();
        for (int i = 0; i < fields.size(); i++) {
            NestedField field = fields.get(i);
            values.put(field.fieldId(), rows);
            nulls.put(field.fieldId(), rows - (Long) requireNonNull(row.get(2 + 3 * i)));
            Object least = Scalars.stored(field, row.get(3 + 3 * i));
            Object most = Scalars.stored(field, row.get(4 + 3 * i));
            if (least instanceof String first && most instanceof String last) {
                least = UnicodeUtil.truncateStringMin(first, LONGEST_BOUND);
                most = UnicodeUtil.truncateStringMax(last, LONGEST_BOUND);
            }
            if (least != null && most != null) {
                lower.put(field.fieldId(), Conversions.toByteBuffer(field.type(), least));
                upper.put(field.fieldId(), Conversions.toByteBuffer(field.type(), most));
            }
        }
        return new Metrics(rows, null, values, nulls, null, lower, upper);
    }
}

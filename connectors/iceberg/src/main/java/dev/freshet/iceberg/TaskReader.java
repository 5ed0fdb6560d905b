package dev.freshet.iceberg;

import static dev.freshet.error.ErrorCode.ABORTED;

import dev.freshet.catalog.HiddenColumn;
import dev.freshet.error.QueryException;
import dev.freshet.plan.Column;
import dev.freshet.plan.Expression;
import dev.freshet.plan.Expressions;
import dev.freshet.plan.Plan;
import dev.freshet.plan.Plans;
import dev.freshet.type.Field;
import dev.freshet.type.Types;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileContent;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.MetadataColumns;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.deletes.PositionDeleteIndex;
import org.apache.iceberg.mapping.MappingUtil;
import org.apache.iceberg.types.Types.NestedField;
import org.apache.iceberg.util.PartitionUtil;

/**
 * Plans the rows of data files, less those that their delete files name.
 *
 * @param fields are the table's, by the names that scans have for them
 */
record TaskReader(TableMetadata metadata, TableFiles files, ParquetReader reader, Map<String, NestedField> fields) {
    private static final List<NestedField> POSITION =
            List.of(MetadataColumns.DELETE_FILE_PATH, MetadataColumns.DELETE_FILE_POS);

    /** The partition of an equality delete that applies to all of them. */
    private static final long EVERYWHERE = -1;

    Plan plan(List<FileScanTask> tasks, Plan.Scan scan) {
        if (tasks.isEmpty()) {
            return Plans.empty(scan.columns());
        }
        Map<List<Integer>, List<DeleteFile>> byValue =
                deletes(tasks, file -> file.content() == FileContent.EQUALITY_DELETES).stream()
                        .collect(Collectors.groupingBy(
                                DeleteFile::equalityFieldIds, LinkedHashMap::new, Collectors.toList()));
        List<NestedField> needed = Stream.concat(
                        scan.stored().values().stream().flatMap(name -> Stream.ofNullable(fields.get(name))),
                        byValue.keySet().stream().flatMap(List::stream).map(this::field))
                .distinct()
                .toList();
        Plan data = reader.plan(
                tasks.stream()
                        .map(task -> input(task.file(), PartitionUtil.constantsMap(task)))
                        .toList(),
                needed);
        Column file = data.columns().get(0);
        Column place = data.columns().get(1);
        Function<NestedField, Column> value = field -> data.columns().get(2 + needed.indexOf(field));
        Plan rows = data;
        for (Plan deleted : List.of(deletedPlaces(tasks), vectors(tasks))) {
            rows = Plans.matching(Plan.Join.Kind.ANTI, rows, List.of(file, place), deleted, deleted.columns());
        }
        for (List<DeleteFile> deletes : byValue.values()) {
            rows = withoutEqual(rows, tasks, deletes, value);
        }
        Map<Column, Expression> outputs = new LinkedHashMap<>();
        scan.stored().forEach((column, name) -> {
            NestedField field = fields.get(name);
            outputs.put(column, field != null ? value.apply(field) : hidden(name, tasks, file, place));
        });
        return Plans.project(rows, outputs);
    }

    private static Expression hidden(String name, List<FileScanTask> tasks, Column file, Column place) {
        if (name.equals(HiddenColumn.BLOCK_NUMBER.storedName())) {
            return ParquetReader.pick(
                    tasks.stream()
                            .map(task -> Columns.number(task.file().location()))
                            .toList(),
                    file);
        }
        if (name.equals(HiddenColumn.BLOCK_OFFSET.storedName())) {
            return place;
        }
        if (name.equals(HiddenColumn.WRITTEN.storedName())) {
            return Expressions.literal(0);
        }
        throw new QueryException(ABORTED, "The columns of an Iceberg table changed as the statement began. Try again");
    }

    /** The column may have been dropped since the delete was written. */
    private NestedField field(int id) {
        return Stream.concat(
                        Stream.of(metadata.schema()),
                        metadata.schemas().stream()
                                .sorted(Comparator.comparing(Schema::schemaId).reversed()))
                .flatMap(schema -> Stream.ofNullable(schema.asStruct().field(id)))
                .findFirst()
                .orElseThrow(() -> Failures.unsupported("An equality delete on a nested field"));
    }

    private ParquetReader.Input input(ContentFile<?> file, Map<Integer, ?> constants) {
        if (file.format() != FileFormat.PARQUET || file.keyMetadata() != null) {
            throw Failures.unsupported("The %s file %s"
                    .formatted(file.keyMetadata() == null ? file.format() : "encrypted", file.location()));
        }
        return new ParquetReader.Input(
                file.location() + " (" + file.fileSizeInBytes() + " bytes)",
                files.local(file.location(), reader.work()),
                constants);
    }

    private static List<DeleteFile> deletes(List<FileScanTask> tasks, Predicate<DeleteFile> kind) {
        Map<String, DeleteFile> distinct = new LinkedHashMap<>();
        tasks.forEach(task ->
                task.deletes().stream().filter(kind).forEach(file -> distinct.putIfAbsent(file.location(), file)));
        return List.copyOf(distinct.values());
    }

    /** The file's number and the place of each row that a position delete names. */
    private Plan deletedPlaces(List<FileScanTask> tasks) {
        List<DeleteFile> deletes = deletes(
                tasks, file -> file.content() == FileContent.POSITION_DELETES && file.format() != FileFormat.PUFFIN);
        if (deletes.isEmpty()) {
            return Plans.empty(List.of());
        }
        Map<String, Long> numbers = new HashMap<>();
        deletes.forEach(file -> numbers.put(file.location(), (long) numbers.size()));
        List<List<Object>> applies = new ArrayList<>();
        for (int i = 0; i < tasks.size(); i++) {
            for (DeleteFile file : tasks.get(i).deletes()) {
                Long number = numbers.get(file.location());
                if (number != null) {
                    applies.add(List.of(number, tasks.get(i).file().location(), (long) i));
                }
            }
        }
        Plan pairs = Plans.constants(
                List.of(
                        new Field("deletes", Types.INT64),
                        new Field("path", Types.STRING),
                        new Field("file", Types.INT64)),
                applies);
        Plan named = new ParquetReader(reader.footers(), reader.work(), MappingUtil.create(new Schema(POSITION)))
                .plan(deletes.stream().map(file -> input(file, Map.of())).toList(), POSITION);
        List<Column> own = named.columns();
        return Plans.select(
                new Plan.Join(
                        Plan.Join.Kind.INNER,
                        named,
                        pairs,
                        Expressions.sameGroup(
                                List.of(own.get(0), own.get(2)), pairs.columns().subList(0, 2))),
                List.of(pairs.columns().get(2), own.get(3)));
    }

    /** The same for deletion vectors, which only the library can decode. */
    private Plan vectors(List<FileScanTask> tasks) {
        Map<String, Path> local = new HashMap<>();
        deletes(tasks, file -> file.format() == FileFormat.PUFFIN)
                .forEach(file -> local.put(file.location(), files.local(file.location(), reader.work())));
        return local.isEmpty()
                ? Plans.empty(List.of())
                : reader.work()
                        .pairs(pair -> IntStream.range(0, tasks.size()).forEach(i -> {
                            for (DeleteFile file : tasks.get(i).deletes()) {
                                Path path = local.get(file.location());
                                if (path != null) {
                                    try (FileChannel channel = FileChannel.open(path)) {
                                        byte[] bytes = Channels.newInputStream(channel.position(file.contentOffset()))
                                                .readNBytes(Math.toIntExact(file.contentSizeInBytes()));
                                        PositionDeleteIndex.deserialize(bytes, file)
                                                .forEach(place -> pair.accept((long) i, place));
                                    } catch (IOException failure) {
                                        throw new UncheckedIOException(failure);
                                    }
                                }
                            }
                        }));
    }

    /** An equality delete takes the rows with its values from the older files of its partition. */
    private Plan withoutEqual(
            Plan rows, List<FileScanTask> tasks, List<DeleteFile> deletes, Function<NestedField, Column> value) {
        List<NestedField> keys =
                deletes.get(0).equalityFieldIds().stream().map(this::field).toList();
        Plan deleted =
                reader.plan(deletes.stream().map(file -> input(file, Map.of())).toList(), keys);
        Map<List<Object>, Long> partitions = new HashMap<>();
        Function<ContentFile<?>, Long> partition = file -> {
            PartitionSpec spec = metadata.spec(file.specId());
            return spec.isUnpartitioned() && file instanceof DeleteFile
                    ? EVERYWHERE
                    : partitions.computeIfAbsent(
                            List.of(
                                    file.specId(),
                                    org.apache.iceberg.util.StructLikeWrapper.forType(spec.partitionType())
                                            .set(file.partition())),
                            key -> (long) partitions.size());
        };
        Column file = rows.columns().get(0);
        Column deleter = deleted.columns().get(0);
        Expression reach = ParquetReader.pick(deletes.stream().map(partition).toList(), deleter);
        Expression condition = Expressions.and(List.of(
                Expressions.sameGroup(
                        keys.stream().map(value).toList(), deleted.columns().subList(2, 2 + keys.size())),
                Expressions.call(
                        "less",
                        ParquetReader.pick(
                                tasks.stream()
                                        .map(task -> task.file().dataSequenceNumber())
                                        .toList(),
                                file),
                        ParquetReader.pick(
                                deletes.stream()
                                        .map(DeleteFile::dataSequenceNumber)
                                        .toList(),
                                deleter)),
                Expressions.or(List.of(
                        Expressions.call("equals", reach, Expressions.literal(EVERYWHERE)),
                        Expressions.call(
                                "equals",
                                reach,
                                ParquetReader.pick(
                                        tasks.stream()
                                                .map(FileScanTask::file)
                                                .map(partition)
                                                .toList(),
                                        file))))));
        return new Plan.Join(Plan.Join.Kind.ANTI, rows, deleted, condition);
    }
}

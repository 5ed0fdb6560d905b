package dev.freshet.iceberg;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.freshet.access.AllowedHosts;
import dev.freshet.iceberg.client.IcebergAddress;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.DeleteFiles;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.FileMetadata;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.OverwriteFiles;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.RewriteFiles;
import org.apache.iceberg.RowDelta;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.deletes.BaseDVFileWriter;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.io.OutputFileFactory;
import org.apache.iceberg.types.Types.IntegerType;
import org.apache.iceberg.types.Types.LongType;
import org.apache.iceberg.types.Types.NestedField;
import org.apache.iceberg.util.JsonUtil;

/** Changes a table of (id, k, v) with the library and DuckDB alone, as another engine would, and remembers its rows. */
final class OtherEngine {
    static final Schema SCHEMA = new Schema(
            NestedField.required(1, "id", LongType.get()),
            NestedField.required(2, "k", IntegerType.get()),
            NestedField.optional(3, "v", LongType.get()));

    record Row(long id, int k, Long v) {
        @Override
        public String toString() {
            return "(" + id + ", " + k + ", " + v + ")";
        }
    }

    private record Stored(DataFile file, List<Row> rows, Set<Integer> dead) {
        List<Row> live() {
            return IntStream.range(0, rows.size())
                    .filter(i -> !dead.contains(i))
                    .mapToObj(rows::get)
                    .toList();
        }
    }

    private final Path root;
    private final Home home;
    private final List<Stored> stored = new ArrayList<>();

    OtherEngine(Path root) {
        this.root = root;
        home = new FolderHome(
                new IcebergAddress(IcebergAddress.Home.ICEBERG_LOCAL, List.of(root.toString()), Map.of()),
                new Storages(Path::of, root, () -> Long.MAX_VALUE, AllowedHosts.parse("*")));
    }

    OtherEngine create(Schema schema, PartitionSpec spec, int formatVersion) {
        assertThat(home.create(schema, spec, Map.of(TableProperties.FORMAT_VERSION, "" + formatVersion)))
                .isTrue();
        return this;
    }

    OtherEngine create(int formatVersion) {
        return create(SCHEMA, PartitionSpec.unpartitioned(), formatVersion);
    }

    Table table() {
        return new BaseTable(home.load(), "t", report -> {});
    }

    List<Row> rows() {
        return stored.stream().flatMap(each -> each.live().stream()).toList();
    }

    /** Writes the result of a DuckDB query. */
    Path parquet(String query, String ids) {
        Path path = root.resolve(UUID.randomUUID() + ".parquet");
        try (Connection connection = DriverManager.getConnection("jdbc:duckdb::memory:other");
                Statement statement = connection.createStatement()) {
            statement.execute("COPY (%s) TO '%s' (FORMAT parquet%s)"
                    .formatted(query, path, ids.isEmpty() ? "" : ", FIELD_IDS {" + ids + "}"));
        } catch (SQLException failure) {
            throw new IllegalStateException(failure);
        }
        return path;
    }

    DataFiles.Builder describe(Path path, long rows) {
        return DataFiles.builder(table().spec())
                .withPath(path.toString())
                .withFileSizeInBytes(path.toFile().length())
                .withRecordCount(rows);
    }

    private static String values(List<?> rows) {
        return rows.stream().map(Object::toString).collect(joining(", ", "(VALUES ", ")"));
    }

    private DataFile write(List<Row> rows) {
        Path path = parquet(
                "SELECT a::BIGINT AS id, b::INTEGER AS k, c::BIGINT AS v FROM " + values(rows) + " t(a, b, c)",
                "id: 1, k: 2, v: 3");
        stored.add(new Stored(describe(path, rows.size()).build(), rows, new HashSet<>()));
        return stored.get(stored.size() - 1).file;
    }

    void append(List<Row> rows) {
        table().newFastAppend().appendFile(write(rows)).commit();
    }

    private Map<DataFile, List<Integer>> kill(Predicate<Row> doomed) {
        Map<DataFile, List<Integer>> places = new LinkedHashMap<>();
        for (Stored file : stored) {
            List<Integer> own = IntStream.range(0, file.rows.size())
                    .filter(i -> doomed.test(file.rows.get(i)) && file.dead.add(i))
                    .boxed()
                    .toList();
            if (!own.isEmpty()) {
                places.put(file.file, own);
            }
        }
        return places;
    }

    private List<Stored> among(Set<DataFile> files) {
        return stored.stream().filter(each -> files.contains(each.file)).toList();
    }

    /** Rewrites the files that hold such rows. */
    void copyOnWrite(Predicate<Row> doomed) {
        OverwriteFiles overwrite = table().newOverwrite();
        for (Stored file : among(kill(doomed).keySet())) {
            stored.remove(file);
            overwrite.deleteFile(file.file);
            if (!file.live().isEmpty()) {
                overwrite.addFile(write(file.live()));
            }
        }
        overwrite.commit();
    }

    /** With position deletes, or from format version 3 with deletion vectors. */
    void mergeOnRead(Predicate<Row> doomed) throws IOException {
        Table table = table();
        Map<DataFile, List<Integer>> places = kill(doomed);
        RowDelta delta =
                table.newRowDelta().validateFromSnapshot(table.currentSnapshot().snapshotId());
        if (((BaseTable) table).operations().current().formatVersion() > 2) {
            BaseDVFileWriter vectors = new BaseDVFileWriter(
                    OutputFileFactory.builderFor(table, 1, 1)
                            .format(FileFormat.PUFFIN)
                            .build(),
                    path -> null);
            try (vectors;
                    CloseableIterable<FileScanTask> tasks = table.newScan().planFiles()) {
                among(places.keySet())
                        .forEach(file -> file.dead.forEach(
                                place -> vectors.delete(file.file.location(), place, table.spec(), null)));
                for (FileScanTask task : tasks) {
                    if (places.keySet().stream()
                            .anyMatch(file -> file.location().equals(task.file().location()))) {
                        task.deletes().stream()
                                .filter(file -> file.format() == FileFormat.PUFFIN)
                                .forEach(delta::removeDeletes);
                    }
                }
            }
            vectors.result().deleteFiles().forEach(delta::addDeletes);
        } else if (!places.isEmpty()) {
            List<String> pairs = places.entrySet().stream()
                    .flatMap(file -> file.getValue().stream()
                            .map(place -> "('%s', %d)".formatted(file.getKey().location(), place)))
                    .toList();
            Path path = parquet(
                    "SELECT a AS file_path, b::BIGINT AS pos FROM " + values(pairs) + " t(a, b) ORDER BY ALL",
                    "file_path: 2147483546, pos: 2147483545");
            delta.addDeletes(deletes(path, pairs.size()).ofPositionDeletes().build());
        }
        delta.commit();
    }

    /** An equality delete on k, and in the same commit rows that it must spare. */
    void upsert(int k, List<Row> rows) {
        kill(row -> row.k == k);
        table().newRowDelta()
                .addDeletes(deletes(parquet("SELECT " + k + " AS k", "k: 2"), 1)
                        .ofEqualityDeletes(2)
                        .build())
                .addRows(write(rows))
                .commit();
    }

    private FileMetadata.Builder deletes(Path path, long rows) {
        return FileMetadata.deleteFileBuilder(table().spec())
                .withPath(path.toString())
                .withFileSizeInBytes(path.toFile().length())
                .withRecordCount(rows);
    }

    void dropOldestFile() {
        DeleteFiles delete = table().newDelete();
        delete.deleteFile(stored.remove(0).file).commit();
    }

    /** Into one file, in another order. */
    void compact() {
        Table table = table();
        RewriteFiles rewrite =
                table.newRewrite().validateFromSnapshot(table.currentSnapshot().snapshotId());
        List<Row> rows = new ArrayList<>(rows());
        Collections.reverse(rows);
        stored.forEach(each -> rewrite.deleteFile(each.file));
        stored.clear();
        (rows.isEmpty() ? rewrite : rewrite.addFile(write(rows))).commit();
    }

    /** Leaves the current snapshot alone. */
    void expire() {
        table().expireSnapshots().expireOlderThan(Long.MAX_VALUE).commit();
    }

    void rollBack() {
        Table table = table();
        table.manageSnapshots().rollbackTo(table.currentSnapshot().parentId()).commit();
    }

    /** Changes the current metadata behind the library's back, as a new version. */
    void edit(Consumer<ObjectNode> change) throws IOException {
        Path file = Path.of(home.load().current().metadataFileLocation());
        ObjectNode json = (ObjectNode) JsonUtil.mapper().readTree(file.toFile());
        change.accept(json);
        int next = Integer.parseInt(file.getFileName().toString().replaceAll("\\D", "")) + 1;
        Files.writeString(file.resolveSibling("v" + next + ".metadata.json"), json.toString());
    }

    /** As ClickHouse's DELETE and OPTIMIZE do: the last snapshot keeps its id and loses rows, and no cursor is left. */
    void rewriteHistory(Predicate<Row> doomed) throws IOException {
        long id = table().currentSnapshot().snapshotId();
        copyOnWrite(doomed);
        edit(json -> {
            ArrayNode snapshots = (ArrayNode) json.get("snapshots");
            JsonNode last = snapshots.remove(snapshots.size() - 1);
            ((ObjectNode) snapshots.get(snapshots.size() - 1)).set("manifest-list", last.get("manifest-list"));
            snapshots.forEach(each -> ((ObjectNode) each.get("summary")).remove("clickhouse.refresh-cursor"));
            json.put("current-snapshot-id", id).remove(List.of("refs", "snapshot-log", "properties"));
        });
    }
}

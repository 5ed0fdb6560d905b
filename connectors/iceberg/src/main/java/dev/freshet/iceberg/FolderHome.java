package dev.freshet.iceberg;

import static dev.freshet.error.ErrorCode.NOT_IMPLEMENTED;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.freshet.error.QueryException;
import dev.freshet.external.spark.IcebergName;
import dev.freshet.iceberg.client.IcebergAddress;
import dev.freshet.iceberg.client.IcebergSettings;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.zip.GZIPInputStream;
import org.apache.iceberg.CatalogProperties;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableMetadataParser;
import org.apache.iceberg.TableOperations;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.apache.iceberg.util.JsonUtil;
import org.jspecify.annotations.Nullable;

/** A table that is just a folder, on disk or in a bucket. */
final class FolderHome implements Home {
    private static final Set<String> FORMATS = Set.of("parquet", "orc", "avro");

    private record Parsed(Storage.Entry file, TableMetadata metadata) {}

    private final Storage storage;
    private final String root;
    private final MetadataFiles files;
    private volatile @Nullable Parsed last;

    FolderHome(IcebergAddress address, Storages storages) {
        List<String> arguments = new ArrayList<>(address.arguments());
        String format = arguments.get(arguments.size() - 1);
        boolean isLocal = address.home() == IcebergAddress.Home.ICEBERG_LOCAL;
        if (arguments.size() > 1 && (isLocal || FORMATS.contains(format.toLowerCase(Locale.ROOT)))) {
            if (!format.equalsIgnoreCase("Parquet")) {
                throw Failures.unsupported("Iceberg data in the format " + format);
            }
            arguments.remove(arguments.size() - 1);
        }
        if (isLocal) {
            storage = storages.local();
            root = storage.canonical(arguments.get(0));
        } else {
            BucketUrl url = BucketUrl.parse(arguments.get(0));
            storage = storages.bucket(url.access(
                    arguments.subList(1, arguments.size()), address.settings().get(IcebergSettings.REGION)));
            root = storage.canonical(url.location());
        }
        files = new MetadataFiles(storage, root, name -> parse(metadataFile(name)));
    }

    Storage storage() {
        return storage;
    }

    String root() {
        return root;
    }

    String metadataFile(String name) {
        return root + "/metadata/" + name;
    }

    MetadataFiles files() {
        return files;
    }

    TableMetadata read(MetadataFiles.Version version) {
        Parsed known = last;
        if (known == null || !known.file.equals(version.file())) {
            String location = metadataFile(version.file().name());
            known = new Parsed(version.file(), parse(location));
            last = known;
        }
        return known.metadata;
    }

    private TableMetadata parse(String location) {
        InputStream bytes = new ByteArrayInputStream(storage.read(location));
        try (InputStream text = TableMetadataParser.Codec.fromFileName(location) == TableMetadataParser.Codec.GZIP
                ? new GZIPInputStream(bytes)
                : bytes) {
            JsonNode json = JsonUtil.mapper().readTree(text);
            // ClickHouse gives an empty table a branch that points at no snapshot, which the library refuses.
            if (json.path("refs") instanceof ObjectNode refs
                    && refs.path("main").path("snapshot-id").asLong() == -1) {
                refs.remove("main");
            }
            return TableMetadataParser.fromJson(location, json);
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    private LocalStorage onDisk() {
        if (storage instanceof LocalStorage local) {
            return local;
        }
        throw new QueryException(
                NOT_IMPLEMENTED,
                "Spark reaches a table in S3 through its catalog. Attach %s with IcebergREST".formatted(root));
    }

    @Override
    public IcebergName name() {
        Path path = onDisk().path(root);
        return new IcebergName(
                Map.of("type", "hadoop", CatalogProperties.WAREHOUSE_LOCATION, "file:" + path.getParent()),
                List.of(path.getFileName().toString()));
    }

    @Override
    public List<String> siblings() {
        return onDisk().list(root + "/..", "").stream().map(Storage.Entry::name).toList();
    }

    @Override
    public void drop() {
        WorkFiles.delete(onDisk().path(root));
    }

    @Override
    public TableOperations load() {
        FolderOperations operations = new FolderOperations(this);
        operations.refresh();
        return operations;
    }

    @Override
    public boolean create(Schema schema, PartitionSpec spec, Map<String, String> properties) {
        // Spark would delete old metadata files by that property, and leave a gap among the emptied ones.
        Map<String, String> own = new HashMap<>(properties);
        if (own.remove(TableProperties.METADATA_DELETE_AFTER_COMMIT_ENABLED) != null) {
            own.put(MetadataFiles.EMPTY_OLD, "true");
        }
        try {
            new FolderOperations(this).commit(null, TableMetadata.newTableMetadata(schema, spec, root, own));
            return true;
        } catch (CommitFailedException taken) {
            return false;
        }
    }
}

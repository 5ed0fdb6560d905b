package dev.freshet.iceberg;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Objects;
import org.apache.iceberg.LocationProviders;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableMetadataParser;
import org.apache.iceberg.TableOperations;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.apache.iceberg.exceptions.NoSuchTableException;
import org.apache.iceberg.exceptions.ValidationException;
import org.apache.iceberg.inmemory.InMemoryOutputFile;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.LocationProvider;
import org.jspecify.annotations.Nullable;

/** Commits in the layout of Iceberg's Hadoop tables: whoever first creates {@code metadata/v<N+1>.metadata.json} has won. */
final class FolderOperations implements TableOperations {
    private static final System.Logger LOG = System.getLogger(FolderOperations.class.getName());

    private final FolderHome home;
    private @Nullable TableMetadata current;

    FolderOperations(FolderHome home) {
        this.home = home;
    }

    @Override
    public TableMetadata current() {
        return current == null ? refresh() : current;
    }

    @Override
    public TableMetadata refresh() {
        current = home.read(home.files().latest().orElseThrow(() -> new NoSuchTableException("No metadata")));
        return current;
    }

    @Override
    public void commit(@Nullable TableMetadata base, TableMetadata metadata) {
        MetadataFiles.Version latest = home.files().latest().orElse(null);
        if (!Objects.equals(
                latest == null ? null : home.metadataFile(latest.file().name()),
                base == null ? null : base.metadataFileLocation())) {
            throw new CommitFailedException("Another writer has committed meanwhile");
        }
        if (latest != null && latest.ofCatalog()) {
            throw new ValidationException(
                    "A catalog keeps it, and would not see a commit to its folder. Use IcebergREST");
        }
        long number = latest == null ? 1 : latest.number() + 1;
        String location = home.metadataFile("v" + number
                + TableMetadataParser.getFileExtension(metadata.property(
                        TableProperties.METADATA_COMPRESSION, TableProperties.METADATA_COMPRESSION_DEFAULT)));
        InMemoryOutputFile content = new InMemoryOutputFile(location);
        TableMetadataParser.overwrite(metadata, content);
        if (!home.storage().create(location, content.toByteArray())) {
            throw new CommitFailedException("Another writer has committed version %d", number);
        }
        current = null;
        try {
            home.storage()
                    .write(
                            home.metadataFile("version-hint.text"),
                            Long.toString(number).getBytes(UTF_8));
            home.files().emptyOld(number, metadata);
        } catch (RuntimeException failure) {
            LOG.log(
                    System.Logger.Level.WARNING,
                    "The commit of " + location + " stands, but tidying after it failed",
                    failure);
        }
    }

    @Override
    public FileIO io() {
        String recorded = current().location();
        return new TableFiles(
                (path, handedOut) -> home.storage(),
                home.storage().isAt(recorded, home.root()) ? null : new TableFiles.Move(recorded, home.root()));
    }

    @Override
    public String metadataFileLocation(String name) {
        return home.metadataFile(name);
    }

    @Override
    public LocationProvider locationProvider() {
        return LocationProviders.locationsFor(current().location(), current().properties());
    }
}

package dev.freshet.iceberg;

import static dev.freshet.error.ErrorCode.NOT_IMPLEMENTED;

import dev.freshet.error.QueryException;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import org.apache.iceberg.inmemory.InMemoryInputFile;
import org.apache.iceberg.inmemory.InMemoryOutputFile;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.io.OutputFile;
import org.apache.iceberg.io.PositionOutputStream;
import org.apache.iceberg.io.StorageCredential;
import org.apache.iceberg.io.SupportsStorageCredentials;
import org.jspecify.annotations.Nullable;

/**
 * The library's way to a table's files. It reads and writes only manifests through this, which are small.
 */
final class TableFiles implements FileIO, SupportsStorageCredentials {
    private static final long serialVersionUID = 1;

    record Move(String from, String to) {}

    private final transient BiFunction<String, Map<String, String>, Storage> storages;
    private final transient @Nullable Move move;
    private transient volatile List<StorageCredential> credentials = List.of();

    /**
     * @param storages is given a location, and the properties that a catalog handed out for it
     * @param move is there for a table that was copied from the folder that its metadata names
     */
    TableFiles(BiFunction<String, Map<String, String>, Storage> storages, @Nullable Move move) {
        this.storages = storages;
        this.move = move;
    }

    @Override
    public void setCredentials(List<StorageCredential> given) {
        credentials = List.copyOf(given);
    }

    @Override
    public List<StorageCredential> credentials() {
        return credentials;
    }

    /** By the specification, the credentials with the longest prefix of the location count. */
    private Storage storage(String location) {
        String plain = location.replaceFirst("^s3[an]:", "s3:");
        return storages.apply(
                location,
                credentials.stream()
                        .filter(each -> location.startsWith(each.prefix()) || plain.startsWith(each.prefix()))
                        .max(Comparator.comparingInt(each -> each.prefix().length()))
                        .map(StorageCredential::config)
                        .orElse(Map.of()));
    }

    private String actual(String location) {
        if (move == null) {
            return location;
        }
        String from = move.from.replaceFirst("^file:/+", "/").replaceFirst("/*$", "/");
        String path = location.replaceFirst("^file:/+", "/");
        return path.startsWith(from) ? move.to + "/" + path.substring(from.length()) : location;
    }

    Path local(String location, WorkFiles work) {
        work.transaction().cancellation().check();
        return storage(location).local(actual(location), work::next);
    }

    void requireWritable() {
        if (move != null) {
            throw new QueryException(
                    NOT_IMPLEMENTED,
                    "The Iceberg table in %s was copied from %s, which its metadata still names, so it can only be read"
                            .formatted(move.to, move.from));
        }
    }

    void upload(Path file, String location) {
        storage(location).upload(file, location);
    }

    @Override
    public InputFile newInputFile(String location) {
        return new InMemoryInputFile(location, storage(location).readOnce(actual(location)));
    }

    @Override
    public OutputFile newOutputFile(String location) {
        return new InMemoryOutputFile(location) {
            @Override
            public PositionOutputStream createOrOverwrite() {
                return new Upload(
                        super.createOrOverwrite(), () -> storage(location).write(location, toByteArray()));
            }
        };
    }

    @Override
    public void deleteFile(String location) {
        storage(location).delete(location);
    }

    @Override
    public Map<String, String> properties() {
        return Map.of();
    }

    /** Stores what was written when it is closed. */
    private static final class Upload extends PositionOutputStream {
        private final PositionOutputStream memory;
        private final Runnable store;
        private boolean closed;

        Upload(PositionOutputStream memory, Runnable store) {
            this.memory = memory;
            this.store = store;
        }

        @Override
        public long getPos() throws IOException {
            return memory.getPos();
        }

        @Override
        public void write(int value) throws IOException {
            memory.write(value);
        }

        @Override
        public void write(byte[] bytes, int offset, int length) throws IOException {
            memory.write(bytes, offset, length);
        }

        @Override
        public void close() throws IOException {
            if (!closed) {
                closed = true;
                memory.close();
                store.run();
            }
        }
    }
}

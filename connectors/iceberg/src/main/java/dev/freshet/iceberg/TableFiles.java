package dev.freshet.iceberg;

import static dev.freshet.error.ErrorCode.NOT_IMPLEMENTED;

import dev.freshet.error.QueryException;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import java.util.function.Function;
import org.apache.iceberg.inmemory.InMemoryInputFile;
import org.apache.iceberg.inmemory.InMemoryOutputFile;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.io.OutputFile;
import org.apache.iceberg.io.PositionOutputStream;
import org.jspecify.annotations.Nullable;

/**
 * The library's way to a table's files. It reads and writes only manifests through this, which are small.
 *
 * @param move is there for a table that was copied from the folder that its metadata names
 */
record TableFiles(
        Function<String, Storage> storages, @Nullable Move move) implements FileIO {
    record Move(String from, String to) {}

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
        return storages.apply(location).local(actual(location), work::next);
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
        storages.apply(location).upload(file, location);
    }

    @Override
    public InputFile newInputFile(String location) {
        return new InMemoryInputFile(location, storages.apply(location).readOnce(actual(location)));
    }

    @Override
    public OutputFile newOutputFile(String location) {
        return new InMemoryOutputFile(location) {
            @Override
            public PositionOutputStream createOrOverwrite() {
                return new Upload(
                        super.createOrOverwrite(),
                        () -> storages.apply(location).write(location, toByteArray()));
            }
        };
    }

    @Override
    public void deleteFile(String location) {
        storages.apply(location).delete(location);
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

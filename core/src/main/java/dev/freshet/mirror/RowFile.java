package dev.freshet.mirror;

import static dev.freshet.error.ErrorCode.NOT_ENOUGH_SPACE;

import dev.freshet.context.QuerySettings;
import dev.freshet.error.FileErrors;
import dev.freshet.error.QueryException;
import dev.freshet.format.Inputs;
import dev.freshet.format.codec.BinaryOutput;
import dev.freshet.format.codec.RowBinaryEncoder;
import dev.freshet.format.file.FileAccess;
import dev.freshet.plan.Plan;
import dev.freshet.storage.commit.Snapshot;
import dev.freshet.type.Field;
import dev.freshet.view.managed.VersionedSources;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Rows on their way from Java to DuckDB. They go through a file of RowBinary, whose reader checks them and takes any size. */
final class RowFile {
    private static final int PIECE_BYTES = 1 << 20;

    private final Inputs inputs;
    private final List<Field> fields;
    private final RowBinaryEncoder[] encoders;
    private final Path path;
    private final BinaryOutput buffer = new BinaryOutput();
    private long written;

    RowFile(Inputs inputs, List<Field> fields) {
        this.inputs = inputs;
        this.fields = fields;
        encoders =
                fields.stream().map(field -> RowBinaryEncoder.of(field.type())).toArray(RowBinaryEncoder[]::new);
        path = inputs.scratchFile();
    }

    void add(@Nullable Object[] row) {
        for (int column = 0; column < encoders.length; column++) {
            encoders[column].write(row[column], buffer);
        }
        if (buffer.size() >= PIECE_BYTES) {
            write();
        }
    }

    long bytes() {
        return written + buffer.size();
    }

    private void write() {
        written += buffer.size();
        try (OutputStream out = Files.newOutputStream(path, StandardOpenOption.CREATE, StandardOpenOption.APPEND)) {
            buffer.send(out, false);
        } catch (IOException failure) {
            throw unwritable(failure);
        }
    }

    /** The rows, for as long as the inputs are open. No more can be added. */
    Plan plan(Snapshot snapshot) {
        write();
        try (InputStream in = Files.newInputStream(path, StandardOpenOption.DELETE_ON_CLOSE)) {
            return inputs.data("RowBinary", in, fields, QuerySettings.DEFAULTS)
                    .rows(snapshot.transaction(), VersionedSources.analyzer(snapshot))
                    .withTypeDefaults(fields);
        } catch (IOException failure) {
            throw unwritable(failure);
        }
    }

    private static QueryException unwritable(IOException failure) {
        return new QueryException(
                NOT_ENOUGH_SPACE,
                "Cannot keep a working copy of the source's rows: " + FileErrors.describe(failure),
                failure);
    }

    static Inputs newInputs(Snapshot snapshot) {
        return new Inputs(new FileAccess(null), snapshot.store().scratchFolder(), snapshot.cancellation());
    }
}

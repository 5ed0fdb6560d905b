package dev.freshet.format;

import static dev.freshet.error.ErrorCode.NOT_IMPLEMENTED;
import static dev.freshet.error.ErrorCode.UNKNOWN_FORMAT;

import dev.freshet.context.Settings;
import dev.freshet.engine.Transaction;
import dev.freshet.error.QueryException;
import dev.freshet.plan.Column;
import dev.freshet.plan.FileLayout;
import dev.freshet.plan.Plan;
import dev.freshet.type.Field;
import dev.freshet.type.Type;
import dev.freshet.type.Types;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Plans the reading of one statement's files. */
public final class Inputs {
    private final FileAccess access;

    public Inputs(FileAccess access, Settings settings) {
        this.access = access;
    }

    /** The table function {@code file(path[, format[, structure]])}. */
    public Plan file(List<String> arguments, Transaction transaction) {
        List<String> paths = List.of(access.existing(arguments.get(0)).toString());
        Map<Column, String> stored = new LinkedHashMap<>();
        transaction
                .describe(new Plan.FileScan(new FileLayout.Parquet(), paths, Map.of()))
                .forEach((name, type) -> stored.put(
                        new Column(
                                name,
                                switch (type) {
                                    case "TIMESTAMP" -> new Type.DateTime64(6, null);
                                    case "VARCHAR" -> Types.STRING;
                                    case "BIGINT" -> Types.INT64;
                                    default ->
                                        throw new QueryException(
                                                NOT_IMPLEMENTED, "The Parquet type " + type + " is not supported");
                                }),
                        name));
        return new Plan.FileScan(new FileLayout.Parquet(), paths, stored);
    }

    /** The rows of an INSERT's data, which was received into a file. */
    public InputRows read(String format, Path file, List<Field> wanted, Transaction transaction) {
        throw new QueryException(UNKNOWN_FORMAT, "Unknown input format " + format);
    }
}

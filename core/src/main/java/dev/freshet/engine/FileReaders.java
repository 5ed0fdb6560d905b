package dev.freshet.engine;

import static java.util.stream.Collectors.joining;

import dev.freshet.function.SqlLiterals;
import dev.freshet.plan.FileLayout;
import dev.freshet.plan.Plan;
import java.util.stream.IntStream;

/** Prints the call of DuckDB's reader for a file. */
final class FileReaders {
    /** Threads share a file by buffers, and each buffer is allocated whole, however small the file. */
    private static final int BUFFER_BYTES = 2 << 20;

    private FileReaders() {}

    static String call(Plan.FileScan scan) {
        String paths = scan.paths().stream().map(FileReaders::path).collect(joining(", ", "[", "]"));
        if (scan.layout() instanceof FileLayout.Text text) {
            return "read_csv(" + paths + ", " + options(text) + ")";
        }
        return scan.layout() instanceof FileLayout.ParquetSchema
                ? "parquet_schema(" + paths + ")"
                : "read_parquet(" + paths + ", binary_as_string = true, hive_partitioning = false)";
    }

    /** DuckDB would run a prepared statement on files with its old plan, which can crash it. */
    static boolean mayBeCalledIn(String sql) {
        return sql.contains("read_csv(") || sql.contains("read_parquet(") || sql.contains("parquet_schema(");
    }

    private static String options(FileLayout.Text text) {
        int line = text.longestRow() + 1024;
        // A thread that starts in mid-file has to guess whether a line break is inside quotes.
        return ("auto_detect = false, header = false, hive_partitioning = false, delim = ',', quote = '\"', escape = '\"', "
                        + "new_line = '\\n', allow_quoted_nulls = false, parallel = %s, max_line_size = %s, buffer_size = %s, columns = %s")
                .formatted(
                        !text.multiline(),
                        line,
                        Math.max(2L * line, Math.min(text.bytes() + line, BUFFER_BYTES)),
                        IntStream.range(0, text.columns())
                                .mapToObj(i -> FileLayout.Text.column(i) + ": 'VARCHAR'")
                                .collect(joining(", ", "{", "}")));
    }

    /** DuckDB takes every path for a pattern, so a pattern's signs are put in brackets. */
    private static String path(String path) {
        return SqlLiterals.string(path.replaceAll("[*?\\[]", "[$0]"));
    }
}

package dev.freshet.engine.duckdb.print;

import static java.util.stream.Collectors.joining;

import dev.freshet.engine.duckdb.block.BlockScan;
import dev.freshet.plan.FileLayout;
import dev.freshet.plan.Plan;

/** Prints the call of DuckDB's reader for a file. */
public final class FileReaders {
    private FileReaders() {}

    static String call(Plan.FileScan scan) {
        if (scan.layout() instanceof FileLayout.Blocks blocks) {
            return BlockScan.call(SqlLiterals.string(scan.paths().get(0)), blocks);
        }
        String paths = scan.paths().stream().map(FileReaders::path).collect(joining(", ", "[", "]"));
        return scan.layout() instanceof FileLayout.ParquetSchema
                ? "parquet_schema(" + paths + ")"
                : "read_parquet(" + paths + ", hive_partitioning = false)";
    }

    /** DuckDB would run a prepared statement on Parquet files with its old plan, which can crash it. */
    public static boolean mayBeCalledIn(String sql) {
        return sql.contains("read_parquet(") || sql.contains("parquet_schema(");
    }

    /** DuckDB takes every path for a pattern, so a pattern's signs are put in brackets. */
    private static String path(String path) {
        return SqlLiterals.string(path.replaceAll("[*?\\[]", "[$0]"));
    }
}

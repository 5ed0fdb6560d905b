package dev.freshet.engine;

import static java.util.stream.Collectors.joining;

import dev.freshet.function.SqlLiterals;
import dev.freshet.plan.Plan;

/** Prints the call of DuckDB's reader for a file. */
final class FileReaders {
    private FileReaders() {}

    static String call(Plan.FileScan scan) {
        String paths = scan.paths().stream().map(FileReaders::path).collect(joining(", ", "[", "]"));
        return "read_parquet(" + paths + ", union_by_name = true, hive_partitioning = false)";
    }

    /** DuckDB takes every path for a pattern, so a pattern's signs are put in brackets. */
    private static String path(String path) {
        return SqlLiterals.string(path.replaceAll("[*?\\[]", "[$0]"));
    }
}

/** Iceberg tables. The Apache library plans files and commits, and DuckDB reads and writes the Parquet. */
@NullMarked
package dev.freshet.iceberg;

import org.jspecify.annotations.NullMarked;

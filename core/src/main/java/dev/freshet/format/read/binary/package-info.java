/** Reads RowBinary, Native and Parquet. */
@NullMarked
package dev.freshet.format.read.binary;

import org.jspecify.annotations.NullMarked;

/** Managed views whose stages Spark writes into Iceberg tables. */
@NullMarked
package dev.freshet.external.spark;

import org.jspecify.annotations.NullMarked;

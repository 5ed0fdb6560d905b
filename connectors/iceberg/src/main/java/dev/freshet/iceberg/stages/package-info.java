/** Managed views whose stages Spark writes into Iceberg tables. */
@NullMarked
package dev.freshet.iceberg.stages;

import org.jspecify.annotations.NullMarked;

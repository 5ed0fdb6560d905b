/** Iceberg tables: following their snapshots, writing to them, and using them as targets of views. */
@NullMarked
package dev.freshet.iceberg.kind;

import org.jspecify.annotations.NullMarked;

/** What the Iceberg connector and the Spark connector share. It is in core because neither's class loader sees the other's classes. */
@NullMarked
package dev.freshet.external.spark;

import org.jspecify.annotations.NullMarked;

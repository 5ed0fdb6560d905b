/** What core knows of Iceberg, Kafka and Spark: interfaces, and how their implementations are found. */
@NullMarked
package dev.freshet.connector;

import org.jspecify.annotations.NullMarked;

/** Kafka tables: their consumers, and the offsets that commit with the rows. */
@NullMarked
package dev.freshet.kafka;

import org.jspecify.annotations.NullMarked;

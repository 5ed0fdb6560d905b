/** Kafka, through the Apache client. */
@NullMarked
package dev.freshet.connector.kafka;

import org.jspecify.annotations.NullMarked;

/** The interfaces that the Kafka module implements, which keep its libraries out of core. */
@NullMarked
package dev.freshet.external.kafka.client;

import org.jspecify.annotations.NullMarked;

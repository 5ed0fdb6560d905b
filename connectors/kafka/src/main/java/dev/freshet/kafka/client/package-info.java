/** Reading and writing topics. All calls into Kafka's library go through these interfaces, so that each has its class loader set. */
@NullMarked
package dev.freshet.kafka.client;

import org.jspecify.annotations.NullMarked;

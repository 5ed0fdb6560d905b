/** The interfaces that the Spark module implements, which keep its libraries out of core. */
@NullMarked
package dev.freshet.external.spark.client;

import org.jspecify.annotations.NullMarked;

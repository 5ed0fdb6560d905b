/** The interfaces that the Iceberg module implements, which keep its libraries out of core. */
@NullMarked
package dev.freshet.external.iceberg.client;

import org.jspecify.annotations.NullMarked;

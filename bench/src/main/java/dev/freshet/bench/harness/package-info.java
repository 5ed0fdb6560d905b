/** Starts the databases, loads their data, and times and reports what they do. */
@NullMarked
package dev.freshet.bench.harness;

import org.jspecify.annotations.NullMarked;

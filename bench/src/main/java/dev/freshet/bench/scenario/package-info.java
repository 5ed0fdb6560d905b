/** The measurements of how Freshet behaves as data, views and clients grow. */
@NullMarked
package dev.freshet.bench.scenario;

import org.jspecify.annotations.NullMarked;

/** A random search for wrong answers among the queries of a dashboard, which views answer together with tables. */
@NullMarked
package dev.freshet.random.dashboard;

import org.jspecify.annotations.NullMarked;

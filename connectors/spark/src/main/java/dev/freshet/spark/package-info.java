/** Refreshes on Spark: change plans as Spark SQL, sent through Spark Connect. */
@NullMarked
package dev.freshet.spark;

import org.jspecify.annotations.NullMarked;

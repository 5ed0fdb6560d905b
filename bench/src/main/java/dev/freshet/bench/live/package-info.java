/** Dashboards and corrections on rows whose keys are scattered, on a server that has had no warm-up. */
@NullMarked
package dev.freshet.bench.live;

import org.jspecify.annotations.NullMarked;

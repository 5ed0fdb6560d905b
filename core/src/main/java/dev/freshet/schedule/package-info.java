/** Background work: refreshing views in time, watching their health, merging, and cleaning up. */
@NullMarked
package dev.freshet.schedule;

import org.jspecify.annotations.NullMarked;

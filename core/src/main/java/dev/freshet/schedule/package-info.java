/** Background work: refreshing views in time, merging, and cleaning up. */
@NullMarked
package dev.freshet.schedule;

import org.jspecify.annotations.NullMarked;

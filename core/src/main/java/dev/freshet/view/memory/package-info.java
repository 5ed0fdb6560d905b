/** Managed views in memory: their stages follow the tables by the same change rules as in storage, and serve reads and refreshes. */
@NullMarked
package dev.freshet.view.memory;

import org.jspecify.annotations.NullMarked;

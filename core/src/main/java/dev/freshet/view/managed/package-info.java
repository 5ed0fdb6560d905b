/** Managed views: their stages, their pending changes and their refreshes. */
@NullMarked
package dev.freshet.view.managed;

import org.jspecify.annotations.NullMarked;

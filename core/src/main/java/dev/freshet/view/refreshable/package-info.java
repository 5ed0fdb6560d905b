/** The runs of refreshable views, which replace their targets or append to them. */
@NullMarked
package dev.freshet.view.refreshable;

import org.jspecify.annotations.NullMarked;

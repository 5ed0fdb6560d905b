/** From a view's plan to its stages and their changes. Pure plan-to-plan: nothing here knows which engine will run it. */
@NullMarked
package dev.freshet.incremental;

import org.jspecify.annotations.NullMarked;

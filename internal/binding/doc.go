// Package binding ties each resource in state to the cluster that it was applied to.
//
// It works at protocol level, so that one rule holds for every resource type. It keeps the cluster's
// identity in private state, and learns from package visit what a refresh has found:
//
//	The state's cluster and this one     Result
//	the same, or none recorded           the request passes
//	differ, and the objects are missing  the resource is created there
//	differ, and a namesake exists        an error, unless the user accepts that cluster
//	unknown at plan                      an update is planned, and the plan at apply decides
//
// An object with the UID that state knows proves the cluster, so a plan at rest asks for no identity.
package binding

apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: widgets.GROUP
spec:
  group: GROUP
  scope: Namespaced
  names:
    kind: Widget
    plural: widgets
    singular: widget
  versions:
  - name: v1
    served: true
    storage: true
    subresources:
      status: {}
    schema:
      openAPIV3Schema:
        type: object
        properties:
          status:
            type: object
            x-kubernetes-preserve-unknown-fields: true
          spec:
            type: object
            properties:
              size:
                type: integer
                description: How large it is.
              color:
                type: string
              port:
                x-kubernetes-int-or-string: true
              tags:
                type: object
                additionalProperties:
                  type: string
              free:
                type: object
                x-kubernetes-preserve-unknown-fields: true
              section0:
                description: |-
                  the value certificate are limit limit of value
                type: object
                properties:
                  that0:
                    description: |-
                      to limit value namespace label cluster interval selector
                      this must not when may the each timeout label label scheme overrides
                    type: object
                    properties:
                      this0:
                        description: |-
                          defines may may retention request applies must namespace is interval
                        type: object
                        properties:
                          the0:
                            description: |-
                              target default timeout the that request endpoint interval are timeout container
                            type: boolean
                          storage1:
                            description: |-
                              of endpoint limit every volume number when path may set
                            type: string
                          name2:
                            description: |-
                              path must is of is default port each defines each retention
                              not name applies field that when path are
                            type: boolean
                      path1:
                        description: |-
                          controls secret storage namespace may when secret number path is defines limit
                        type: object
                        properties:
                          controls0:
                            description: |-
                              list must value each selector timeout may secret name timeout defines
                              timeout rule shard defines this policy selector name endpoint
                            type: boolean
                          applies1:
                            description: |-
                              may value default scheme are port volume every timeout
                              shard request request selector is request endpoint a retention volume unset name
                              limit secret overrides set shard not request rule scheme defines
                            type: string
                          retention2:
                            description: |-
                              of every applies certificate path replica is interval target number must
                              is every to are default cluster selector must endpoint field value
                              endpoint not are path this name must selector
                            type: string
                          to3:
                            description: |-
                              selector may path the may endpoint timeout this default
                              endpoint namespace secret list interval policy every that retention
                              retention container limit storage replica default default are set timeout limit request
                            type: string
                      applies2:
                        description: |-
                          field namespace endpoint certificate retention to a defines target selector
                          controls namespace scheme volume namespace value path is must
                        type: object
                        properties:
                          is0:
                            description: |-
                              unset controls field default container to must namespace
                            type: boolean
                          limit1:
                            description: |-
                              interval of controls port the timeout shard namespace storage list field
                            type: string
                          rule2:
                            description: |-
                              value namespace path every must each rule target target
                              endpoint controls number overrides defines volume scheme when
                            type: string
                          to3:
                            description: |-
                              storage certificate secret port selector each namespace field retention shard endpoint is
                            type: string
                  shard1:
                    description: |-
                      the path volume not endpoint selector value shard scheme is defines
                    type: object
                    properties:
                      shard0:
                        description: |-
                          a endpoint when every retention this not name
                        type: object
                        properties:
                          not0:
                            description: |-
                              that of is unset defines secret list secret
                              replica path namespace retention field list certificate shard replica path rule controls
                              default request of scheme shard path defines interval scheme namespace
                            type: boolean
                          list1:
                            description: |-
                              when rule port the storage cluster limit namespace request namespace unset cluster
                              selector is secret every applies policy certificate not value selector
                              every unset value list that every rule container port namespace
                            type: integer
                          not2:
                            description: |-
                              selector of overrides that scheme value selector endpoint container path unset
                              unset unset storage set limit scheme namespace the overrides to
                            type: integer
                      controls1:
                        description: |-
                          secret may policy port field set of target every request
                          are namespace unset applies request this must may
                        type: object
                        properties:
                          container0:
                            description: |-
                              limit are when interval endpoint retention applies must
                              set applies when policy name selector each a may secret policy may
                              interval value to policy request this volume are unset port unset namespace
                            type: string
                          label1:
                            description: |-
                              storage policy name scheme cluster must default when of certificate
                              not endpoint secret defines container defines is applies timeout replica timeout replica
                            type: boolean
                      label2:
                        description: |-
                          applies that is namespace replica limit every defines that unset shard when
                          volume of unset port target replica rule secret of limit secret scheme
                        type: object
                        properties:
                          default0:
                            description: |-
                              port path the secret controls selector unset scheme each applies are controls
                              overrides may default default port controls interval each may controls
                              to volume must defines when each field defines scheme
                            type: integer
                          timeout1:
                            description: |-
                              value secret name policy defines cluster are defines retention storage storage interval
                              list the limit this rule container rule of field name volume
                              retention are secret defines scheme every rule endpoint storage scheme number replica
                            type: boolean
                          is2:
                            description: |-
                              list of unset container selector controls number controls a request interval
                              default a replica not replica default controls of may target volume
                              namespace path endpoint timeout retention default is replica request
                            type: boolean
                  timeout2:
                    description: |-
                      every is selector volume must may label retention selector volume
                      overrides path to timeout are applies value request not
                      unset container of container limit controls label field
                    type: object
                    properties:
                      that0:
                        description: |-
                          controls overrides selector field policy set request secret must target limit certificate
                        type: object
                        properties:
                          timeout0:
                            description: |-
                              to storage replica label interval a overrides defines
                              scheme certificate must the must request retention controls of policy namespace each
                              container unset a certificate label number to unset is set name set
                            type: string
                          to1:
                            description: |-
                              unset cluster name to retention certificate cluster retention the controls defines
                              retention request when retention path of scheme not
                            type: boolean
                          not2:
                            description: |-
                              set timeout default name cluster this to container secret container
                              label is every are to scheme name a path value container not
                            type: boolean
                          rule3:
                            description: |-
                              limit shard list target endpoint each defines interval
                            type: boolean
                      container1:
                        description: |-
                          name rule storage to field overrides shard must scheme
                          may are this shard number when volume is each of container
                          request set policy certificate that container volume retention policy
                        type: object
                        properties:
                          this0:
                            description: |-
                              cluster when value a replica name every label secret a
                              each secret default target unset volume scheme namespace must
                              not field default secret a label volume default storage set
                            type: string
                          scheme1:
                            description: |-
                              of selector of limit volume that when each not
                            type: string
                          is2:
                            description: |-
                              that path every retention limit field each timeout to unset
                              endpoint overrides value of path number a shard
                            type: integer
                          interval3:
                            description: |-
                              every scheme default each replica list to controls container path unset value
                              to retention path not port not the replica of
                            type: integer
                      interval2:
                        description: |-
                          replica this unset interval name every storage certificate
                        type: object
                        properties:
                          limit0:
                            description: |-
                              every each name secret namespace is set target endpoint
                              must is every defines when policy scheme container port applies that unset
                            type: string
                          every1:
                            description: |-
                              to must label when a applies to target every
                            type: string
                      not3:
                        description: |-
                          endpoint field replica rule each unset limit applies
                          when unset replica field name unset controls label the
                        type: object
                        properties:
                          applies0:
                            description: |-
                              of label namespace are applies this are value
                            type: boolean
                          volume1:
                            description: |-
                              secret rule interval applies path selector container must name
                              container rule number not that limit label timeout the
                            type: boolean
                          interval2:
                            description: |-
                              default when to endpoint each timeout request storage are retention volume
                              each replica a name list interval scheme defines when interval when
                            type: string
              section1:
                description: |-
                  namespace path unset port each this endpoint value
                  shard limit policy the namespace that is limit set
                  rule number that limit overrides port are certificate when
                type: object
                properties:
                  a0:
                    description: |-
                      endpoint number name set target may limit certificate
                    type: object
                    properties:
                      must0:
                        description: |-
                          container certificate cluster selector rule secret not that namespace default each storage
                          must a each value endpoint request each endpoint
                          request target scheme certificate the rule is scheme overrides this
                        type: object
                        properties:
                          each0:
                            description: |-
                              namespace interval path request are defines rule is not
                              target unset request must port may retention of is volume
                            type: string
                          is1:
                            description: |-
                              selector certificate to label default cluster volume port port
                              list retention request selector when replica that this
                              endpoint scheme certificate number to of storage the must the unset certificate
                            type: string
                      to1:
                        description: |-
                          must value number value endpoint must set rule name value policy
                          certificate namespace target certificate container policy value shard list applies may
                          replica set replica every are list endpoint name shard container
                        type: object
                        properties:
                          unset0:
                            description: |-
                              are a must of selector limit interval storage name
                              field namespace endpoint not policy policy not when replica
                            type: boolean
                          limit1:
                            description: |-
                              path the every path each are not value target
                              the overrides the every number retention must limit
                              defines selector not timeout label target every controls the applies overrides
                            type: boolean
                  certificate1:
                    description: |-
                      unset field default field is field request request
                      when path path port overrides retention namespace field defines
                      port must every path volume defines this retention unset
                    type: object
                    properties:
                      not0:
                        description: |-
                          unset unset retention defines request scheme the interval
                        type: object
                        properties:
                          each0:
                            description: |-
                              that to must path that of must controls number
                            type: integer
                          path1:
                            description: |-
                              to timeout when is endpoint container port unset of
                              are retention unset retention endpoint rule default are storage that path
                              storage every may value default namespace list label
                            type: integer
                          endpoint2:
                            description: |-
                              defines namespace unset value list the when rule name may
                            type: integer
                          label3:
                            description: |-
                              namespace defines controls rule defines controls must label number must are rule
                              list cluster when default of namespace scheme is default
                            type: boolean
                      scheme1:
                        description: |-
                          interval must must port number of secret the timeout selector must
                        type: object
                        properties:
                          set0:
                            description: |-
                              namespace default set a number is list every retention volume
                              container set certificate unset selector interval each certificate that
                            type: integer
                          default1:
                            description: |-
                              volume policy namespace limit timeout scheme cluster policy scheme port overrides
                              the namespace endpoint set this overrides request policy set timeout interval
                            type: boolean
                          namespace2:
                            description: |-
                              default policy may selector unset field cluster shard that value defines
                              are overrides controls must this unset controls volume
                              retention overrides this controls is request volume the retention number secret replica
                            type: string
                          request3:
                            description: |-
                              are rule number port certificate retention not retention may timeout
                            type: string
                      target2:
                        description: |-
                          container endpoint may policy controls port limit unset shard applies
                        type: object
                        properties:
                          the0:
                            description: |-
                              interval interval default set name to target shard rule
                            type: string
                          endpoint1:
                            description: |-
                              defines retention list list field to secret namespace controls rule value selector
                              namespace unset overrides may policy defines shard unset value
                              is storage storage each secret rule the overrides path retention policy timeout
                            type: integer
                      target3:
                        description: |-
                          each may controls each each interval timeout cluster
                          path every container limit a every is that
                        type: object
                        properties:
                          this0:
                            description: |-
                              that name secret are every secret every number name defines each
                              timeout controls secret label volume may policy target rule limit is
                            type: string
                          when1:
                            description: |-
                              controls is path namespace are to defines field that value name the
                            type: boolean
                  replica2:
                    description: |-
                      interval interval that list this field may set
                      scheme storage selector must this that limit applies
                    type: object
                    properties:
                      value0:
                        description: |-
                          unset limit storage shard a scheme volume number
                        type: object
                        properties:
                          field0:
                            description: |-
                              endpoint scheme rule interval volume unset replica interval
                              certificate of overrides when must policy to namespace to
                            type: integer
                          when1:
                            description: |-
                              path label label port volume scheme number field port
                              replica default list applies when are namespace this cluster applies
                            type: integer
                          default2:
                            description: |-
                              certificate label scheme of each value when interval certificate secret
                            type: boolean
                          cluster3:
                            description: |-
                              scheme applies must name this a to shard
                              the target that every shard list when when secret scheme port overrides
                              defines this value field endpoint is interval storage path secret label
                            type: string
                      when1:
                        description: |-
                          to endpoint of interval rule this every timeout set container
                          the to name request a of name path
                        type: object
                        properties:
                          endpoint0:
                            description: |-
                              secret of unset of default label target rule must is
                              volume of list may storage scheme default of not volume of
                            type: string
                          is1:
                            description: |-
                              list target this unset volume container overrides is target
                              a request limit storage storage timeout interval may namespace to container
                              to timeout each the default controls unset number secret timeout value unset
                            type: integer
                          storage2:
                            description: |-
                              field target request policy namespace overrides request target rule timeout target name
                              that value interval target unset overrides port set
                              when namespace secret value selector field of secret unset namespace are request
                            type: boolean
                          name3:
                            description: |-
                              must default volume of endpoint cluster replica port every that must
                              rule of storage a set set set is when
                              request port volume that value every defines applies
                            type: string
                  timeout3:
                    description: |-
                      every selector number port overrides endpoint retention volume
                      applies default container the default are set certificate cluster number cluster every
                      this retention shard this volume name controls name list
                    type: object
                    properties:
                      timeout0:
                        description: |-
                          that unset label of label list endpoint default
                        type: object
                        properties:
                          container0:
                            description: |-
                              value retention timeout request container not set rule a retention are
                              list when set scheme default label path must interval timeout list name
                              replica shard name storage secret volume interval may are defines port defines
                            type: boolean
                          default1:
                            description: |-
                              of unset request replica rule storage container this timeout
                              this target rule endpoint secret list endpoint label of rule this must
                            type: boolean
                          secret2:
                            description: |-
                              secret overrides interval container endpoint are port cluster container cluster cluster
                              every the interval when certificate each retention interval
                              to retention certificate the name certificate replica set applies each each
                            type: boolean
                          cluster3:
                            description: |-
                              is must default timeout shard every interval list retention set rule limit
                              are a target may number port scheme certificate replica list selector
                              selector list policy request when every storage when shard
                            type: integer
                      this1:
                        description: |-
                          controls controls path replica defines this timeout interval
                          secret the value label number every not rule when
                        type: object
                        properties:
                          defines0:
                            description: |-
                              overrides target when secret retention defines each are container controls
                              timeout to rule replica applies namespace are unset rule set selector
                              namespace policy may controls scheme port policy certificate
                            type: integer
                          every1:
                            description: |-
                              list target unset this retention a path timeout to every when
                            type: integer
                          of2:
                            description: |-
                              not that field name volume overrides namespace secret retention must
                              target shard that path default is request container path overrides port
                              not retention every a each port to policy endpoint not applies every
                            type: boolean
                      value2:
                        description: |-
                          selector scheme target rule limit when set every this limit
                          request interval storage not timeout are each name
                        type: object
                        properties:
                          each0:
                            description: |-
                              timeout the unset that storage rule default volume limit field
                              set cluster every policy interval of storage overrides policy
                            type: string
                          name1:
                            description: |-
                              endpoint to cluster of storage a name path this policy overrides
                            type: string
                      to3:
                        description: |-
                          container that secret may scheme certificate container that is rule is defines
                        type: object
                        properties:
                          is0:
                            description: |-
                              storage to the retention overrides field controls certificate defines
                              is set each namespace every to certificate storage namespace
                              certificate secret controls secret certificate replica container must number controls cluster secret
                            type: string
                          certificate1:
                            description: |-
                              default that label set cluster this when this not
                              is policy the default every policy certificate limit value
                              path limit timeout storage that limit not label the every controls value
                            type: string
                          scheme2:
                            description: |-
                              this is the list storage this to not cluster
                            type: integer

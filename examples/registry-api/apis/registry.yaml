# A few operations of a twin registry, written for this example after the AAS API, part 2, version 3.0. A real kit ships
# the standard's own file.
openapi: 3.0.3
info: {title: Twin registry, version: "3.0"}
servers:
  - url: /api/v3
paths:
  /description:
    get:
      operationId: describe
      responses:
        "200":
          description: The profiles that the registry implements
          content:
            application/json:
              schema:
                type: object
                required: [profiles]
                properties:
                  profiles: {type: array, minItems: 1, items: {type: string, pattern: "^https://admin-shell.io/"}}
  /shell-descriptors:
    get:
      operationId: listTwins
      parameters:
        - {name: limit, in: query, schema: {type: integer, minimum: 1}}
        - {name: cursor, in: query, schema: {type: string}}
      responses:
        "200":
          description: One page
          content:
            application/json:
              schema:
                type: object
                required: [paging_metadata, result]
                properties:
                  # The standard leaves the last page's cursor out. BaSyx sends null, and fails without `nullable`.
                  paging_metadata: {type: object, properties: {cursor: {type: string, nullable: true}}}
                  result: {type: array, items: {$ref: "#/components/schemas/Twin"}}
        "400": {$ref: "#/components/responses/Refusal"}
    post:
      operationId: registerTwin
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/Twin"}
      responses:
        "201": {$ref: "#/components/responses/Twin"}
        "400": {$ref: "#/components/responses/Refusal"}
        "409": {$ref: "#/components/responses/Refusal"}
  /shell-descriptors/{id}:
    parameters:
      - $ref: "#/components/parameters/Id"
    get:
      operationId: getTwin
      responses:
        "200": {$ref: "#/components/responses/Twin"}
        "404": {$ref: "#/components/responses/Refusal"}
    delete:
      operationId: removeTwin
      responses:
        "204": {description: It is gone}
        "404": {$ref: "#/components/responses/Refusal"}
components:
  parameters:
    Id:
      name: id
      in: path
      required: true
      description: The twin's id, in base64url
      schema: {type: string, example: dXJuOmV4YW1wbGU6Z2VhcmJveA}
  responses:
    Twin:
      description: One twin
      content:
        application/json:
          schema: {$ref: "#/components/schemas/Twin"}
    Refusal:
      description: Why the request was refused
      content:
        application/json:
          schema:
            type: object
            required: [messages]
            properties:
              messages:
                type: array
                minItems: 1
                items:
                  type: object
                  required: [messageType, text]
                  properties:
                    messageType: {enum: [Undefined, Info, Warning, Error, Exception]}
                    text: {type: string}
  schemas:
    Twin:
      type: object
      required: [id]
      properties:
        id: {type: string, minLength: 1, maxLength: 2000, example: "urn:example:gearbox"}
        idShort: {type: string, maxLength: 128}
        assetKind: {enum: [Instance, NotApplicable, Type]}

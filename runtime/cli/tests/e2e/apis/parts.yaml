openapi: 3.0.3
info: {title: "Parts <b>", version: "2.1"}
servers: [{url: "https://parts.test/v1"}]
paths:
  /parts:
    get:
      operationId: listParts
      tags: [reads]
      parameters:
        - {name: kind, in: query, schema: {type: array, items: {enum: [gear, a shaft]}}}
      responses:
        200:
          description: "${{ env.nothing }}"
          content: {application/json: {schema: {type: array, items: {$ref: "#/components/schemas/Part"}}}}
    post:
      operationId: addPart
      requestBody: {required: true, content: {application/json: {schema: {$ref: "#/components/schemas/Part"}}}}
      responses:
        201: {description: Added}
        4XX: {$ref: "#/components/responses/Refusal"}
  /parts/{id}:
    get:
      operationId: getPart
      tags: [reads]
      parameters:
        - {name: id, in: path, required: true, schema: {type: string}, example: P-1}
      responses:
        200:
          description: One part
          headers: {ETag: {required: true, schema: {type: string}}}
          content: {application/json: {schema: {$ref: "#/components/schemas/Part"}}}
        default: {$ref: "#/components/responses/Refusal"}
components:
  responses:
    Refusal:
      description: Refused
      content: {application/problem+json: {schema: {type: object, required: [title]}}}
  schemas:
    Part:
      type: object
      required: [id, weight]
      properties:
        id: {type: string, example: P-1}
        weight: {type: number, minimum: 0, exclusiveMinimum: true}
        note: {type: string, nullable: true}
        made: {type: string, format: date}
        password: {type: integer}
